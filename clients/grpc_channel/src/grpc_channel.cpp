#include <grpcpp/alarm.h>
#include <grpcpp/channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/impl/client_unary_call.h>
#include <grpcpp/support/sync_stream.h>

#include <algorithm>
#include <array>
#include <byname/client.hpp>
#include <byname/client/detail/byte_channel.hpp>
#include <byname/http/messages.hpp>
#include <byname/schema/error_details.hpp>

namespace byname::detail::remote {
namespace {

using namespace std::chrono_literals;
using grpc::ByteBuffer;
using grpc::internal::RpcMethod;

/// It is not registered with the channel, which would keep every name for good.
RpcMethod method_of(const GrpcRoute& route) {
  return {route.path.c_str(), RpcMethod::BIDI_STREAMING};
}

gpr_timespec to_timespec(Deadline when) {
  if (when == no_deadline) return gpr_inf_future(GPR_CLOCK_MONOTONIC);
  const Deadline now = Deadline::clock::now();
  const std::chrono::nanoseconds left = std::max(when, now) - now;
  if (left == 0ns) return gpr_inf_past(GPR_CLOCK_MONOTONIC);
  return gpr_time_add(gpr_now(GPR_CLOCK_MONOTONIC),
                      gpr_time_from_nanos(left.count(), GPR_TIMESPAN));
}

ByteBuffer to_buffer(std::string_view bytes) {
  const grpc::Slice slice(bytes.data(), bytes.size());
  return {&slice, 1};
}

void copy_buffer(const ByteBuffer& buffer, std::string& bytes) {
  std::vector<grpc::Slice> slices;
  bytes.clear();
  if (!buffer.Dump(&slices).ok()) return;
  bytes.reserve(buffer.Length());
  for (const grpc::Slice& slice : slices) {
    bytes.append(reinterpret_cast<const char*>(slice.begin()), slice.size());
  }
}

/// Encodes into memory that gRPC takes over, which saves a copy.
class SliceOutput final : public Output {
 public:
  /// Hands the bytes over, and leaves this empty.
  ByteBuffer take() {
    const grpc::Slice bytes = std::exchange(slice_, {}).sub(0, size_);
    data_ = nullptr;
    size_ = capacity_ = 0;
    return {&bytes, 1};
  }

 private:
  void grow(std::size_t needed) override {
    // A smaller slice would hold its bytes within itself, and they would move with it.
    grpc::Slice larger(std::max({needed, 2 * capacity_, sizeof(grpc::Slice)}));
    auto* const data = const_cast<char*>(reinterpret_cast<const char*>(larger.begin()));
    std::copy_n(data_, size_, data);
    slice_ = std::move(larger);
    data_ = data;
    capacity_ = slice_.size();
  }

  grpc::Slice slice_;
};

/// gRPC says only in words that it found no connection to put the call on. A method that calls
/// another server could fail with the same ones, but this channel would then have a connection.
bool found_no_connection(const grpc::Status& status, grpc::Channel& channel) {
  constexpr std::array openings{"failed to connect to all addresses", "DNS resolution failed",
                                "errors resolving"};
  const auto opens = [&](const char* words) { return status.error_message().starts_with(words); };
  return status.error_code() == grpc::UNAVAILABLE && std::ranges::any_of(openings, opens) &&
         channel.GetState(false) == GRPC_CHANNEL_TRANSIENT_FAILURE;
}

AttemptOutcome to_outcome(const grpc::Status& status, const grpc::ClientContext& context,
                          grpc::Channel& channel) {
  if (status.ok()) return {};
  const auto has_trailer = [&](std::string_view key) {
    return context.GetServerTrailingMetadata().contains({key.data(), key.size()});
  };
  return {.status = {to_code(status.error_code()), status.error_message(),
                     read_status_details(status.error_details())},
          .not_started = has_trailer(v1::not_started_key) || found_no_connection(status, channel),
          .overloaded = has_trailer(v1::overloaded_key)};
}

class GrpcChannel final : public ByteChannel {
 public:
  GrpcChannel(std::shared_ptr<grpc::Channel> channel, const ClientOptions& options)
      : channel_(std::move(channel)), authorization_(authorization_of(options)) {
    if (!channel_) throw Error(Code::invalid_argument, "the grpc::Channel is null");
    if (asks_for_tls(options)) {
      throw Error(Code::invalid_argument,
                  "set TLS in the grpc::Channel's credentials, not in ClientOptions");
    }
  }

  AttemptOutcome call(const GrpcRoute& route, const EncodedRequest& request,
                      ReplyReader read_reply) override;
  std::unique_ptr<ByteStream> open(const GrpcRoute& route, const EncodedRequest& request,
                                   Form form) override;
  std::unique_ptr<EventQueue> events() override;

  bool connected() override { return channel_->GetState(false) == GRPC_CHANNEL_READY; }

  void pause(Deadline until) override {
    grpc::CompletionQueue queue;
    void* tag = nullptr;
    bool ok = false;
    // A wait that is already over still handles one event, of any of the process's sockets.
    for (int round = 0; round < 3; ++round) queue.AsyncNext(&tag, &ok, to_timespec(until));
  }

  const std::shared_ptr<grpc::Channel>& channel() const { return channel_; }

  /// Readies the context of a call that is about to start.
  void prepare(grpc::ClientContext& context, const GrpcRoute& route,
               const EncodedRequest& request) {
    // An idle connection may have closed unseen, and a call written to it could not be repeated.
    const Deadline now = Deadline::clock::now();
    if (now - last_used_.exchange(now, std::memory_order_relaxed) > 2ms) pause(now);

    if (request.deadline != no_deadline) context.set_deadline(to_timespec(request.deadline));
    for_each_header(authorization_, route, request,
                    [&context](std::string_view key, std::string_view value) {
                      context.AddMetadata(std::string(key), std::string(value));
                    });
  }

 private:
  std::shared_ptr<grpc::Channel> channel_;
  std::string authorization_;
  std::atomic<Deadline> last_used_ = Deadline::clock::now();
};

class GrpcByteStream final : public ByteStream {
 public:
  GrpcByteStream(GrpcChannel& channel, const GrpcRoute& route, const EncodedRequest& request,
                 Form form)
      : channel_(channel.channel()) {
    const bool sends_request = form != Form::writes_stream;
    channel.prepare(context_, route, request);
    context_.set_initial_metadata_corked(sends_request);
    stream_.reset(grpc::internal::ClientReaderWriterFactory<ByteBuffer, ByteBuffer>::Create(
        channel.channel().get(), method_of(route), &context_));
    if (sends_request) {
      stream_->Write(to_buffer(request.bytes.view()), grpc::WriteOptions().set_last_message());
    }
  }

  bool write(std::string_view message) override { return stream_->Write(to_buffer(message)); }
  void close() override { stream_->WritesDone(); }
  void cancel() override { context_.TryCancel(); }

  std::optional<std::string_view> read() override {
    ByteBuffer buffer;
    if (!stream_->Read(&buffer)) return std::nullopt;
    copy_buffer(buffer, message_);
    return message_;
  }

  AttemptOutcome finish() override { return to_outcome(stream_->Finish(), context_, *channel_); }

  Metadata metadata() const override {
    Metadata metadata;
    for (const auto* entries :
         {&context_.GetServerInitialMetadata(), &context_.GetServerTrailingMetadata()}) {
      for (const auto& [key, value] : *entries) {
        metadata.emplace_back(std::string(key.begin(), key.end()),
                              std::string(value.begin(), value.end()));
      }
    }
    return metadata;
  }

 private:
  const std::shared_ptr<grpc::Channel> channel_;
  /// Destroying it cancels a call that has not finished.
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientReaderWriter<ByteBuffer, ByteBuffer>> stream_;
  std::string message_;
};

class GrpcEventStream final : public EventStream {
 public:
  GrpcEventStream(GrpcChannel& channel, const GrpcRoute& route, const EncodedRequest& request,
                  grpc::CompletionQueue& queue)
      : channel_(channel.channel()) {
    channel.prepare(context_, route, request);
    stream_ = grpc::GenericStub(channel.channel()).PrepareCall(&context_, route.path, &queue);
    stream_->StartCall(&started_);
  }

  Output& outgoing() override { return outgoing_; }
  void write() override { stream_->Write(outgoing_.take(), &written_); }
  void close() override { stream_->WritesDone(&written_); }
  void read() override { stream_->Read(&buffer_, &read_); }
  std::string_view message() override {
    copy_buffer(buffer_, message_);
    return message_;
  }
  void finish() override { stream_->Finish(&status_, &finished_); }
  AttemptOutcome outcome() const override { return to_outcome(status_, context_, *channel_); }
  void cancel() override { context_.TryCancel(); }

 private:
  const std::shared_ptr<grpc::Channel> channel_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> stream_;
  SliceOutput outgoing_;
  ByteBuffer buffer_;
  std::string message_;
  grpc::Status status_;
  EventQueue::Event started_{this, Step::started};
  EventQueue::Event written_{this, Step::written};
  EventQueue::Event read_{this, Step::read};
  EventQueue::Event finished_{this, Step::finished};
};

class GrpcEventQueue final : public EventQueue {
 public:
  explicit GrpcEventQueue(GrpcChannel& channel) : channel_(channel) {}
  ~GrpcEventQueue() override {
    queue_.Shutdown();
    void* tag = nullptr;
    for (bool ok = false; queue_.Next(&tag, &ok);) {
    }
  }

  std::unique_ptr<EventStream> open(const GrpcRoute& route,
                                    const EncodedRequest& request) override {
    return std::make_unique<GrpcEventStream>(channel_, route, request, queue_);
  }

  Event next(Deadline until) override {
    void* tag = nullptr;
    bool ok = false;
    if (queue_.AsyncNext(&tag, &ok, to_timespec(until)) != grpc::CompletionQueue::GOT_EVENT) {
      return {};
    }
    if (tag == this) {
      waking_ = false;
      return {};
    }
    Event event = *static_cast<const Event*>(tag);
    event.ok = ok;
    return event;
  }

  void wake() override {
    // An alarm that is already due fires at once, on this thread, with no timer behind it.
    if (!waking_.exchange(true)) {
      grpc::Alarm().Set(&queue_, gpr_inf_past(GPR_CLOCK_MONOTONIC), this);
    }
  }

 private:
  GrpcChannel& channel_;
  grpc::CompletionQueue queue_;
  std::atomic<bool> waking_ = false;
};

AttemptOutcome GrpcChannel::call(const GrpcRoute& route, const EncodedRequest& request,
                                 ReplyReader read_reply) {
  grpc::ClientContext context;
  prepare(context, route, request);
  ByteBuffer received;
  const grpc::Status status = grpc::internal::BlockingUnaryCall(
      channel_.get(), method_of(route), &context, to_buffer(request.bytes.view()), &received);
  if (!status.ok()) return to_outcome(status, context, *channel_);
  std::string reply;
  copy_buffer(received, reply);
  return {read_reply(reply)};
}

std::unique_ptr<ByteStream> GrpcChannel::open(const GrpcRoute& route, const EncodedRequest& request,
                                              Form form) {
  return std::make_unique<GrpcByteStream>(*this, route, request, form);
}

std::unique_ptr<EventQueue> GrpcChannel::events() {
  return std::make_unique<GrpcEventQueue>(*this);
}

}  // namespace
}  // namespace byname::detail::remote

byname::Client::Client(std::shared_ptr<grpc::Channel> channel, const ClientOptions& options)
    : CallsByName(detail::remote::Endpoint(
          std::make_shared<detail::remote::GrpcChannel>(std::move(channel), options), options)) {}
