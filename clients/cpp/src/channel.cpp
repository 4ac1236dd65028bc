#include "channel.hpp"

#include <grpcpp/alarm.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/impl/client_unary_call.h>
#include <grpcpp/security/credentials.h>
#include <grpcpp/support/sync_stream.h>

#include <byname/proto/dispatcher.hpp>

#include "settings.hpp"

namespace byname::detail::remote {
namespace {

using namespace std::chrono_literals;
using grpc::ByteBuffer;
using grpc::internal::RpcMethod;

std::string grpc_path(const std::string& method) {
  std::string path = '/' + method;
  if (const auto dot = path.rfind('.'); dot != std::string::npos) path[dot] = '/';
  return path;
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

/// Whether gRPC found no connection to put the call on. It says so only in words, and a method
/// that calls another server could fail with the same ones: but those come "from peer".
bool never_left(const grpc::Status& status, const grpc::ClientContext& context) {
  return status.error_code() == grpc::UNAVAILABLE &&
         status.error_message().starts_with("failed to connect to all addresses") &&
         context.debug_error_string().find("received from peer") == std::string::npos;
}

Outcome to_outcome(const grpc::Status& status, const grpc::ClientContext& context) {
  if (status.ok()) return {};
  const grpc::string_ref key(v1::not_started_key.data(), v1::not_started_key.size());
  return {{to_code(status.error_code()), status.error_message()},
          context.GetServerTrailingMetadata().contains(key) || never_left(status, context)};
}

}  // namespace

struct Route::Path {
  Path(const std::string& name, RpcMethod::RpcType type,
       const std::shared_ptr<grpc::Channel>& channel)
      : text(grpc_path(name)), method(text.c_str(), type, channel) {}

  std::string text;
  RpcMethod method;
};

namespace {

class GrpcChannel final : public Channel {
 public:
  GrpcChannel(const ConnectionSettings& settings, const ClientOptions& options)
      : authorization_(settings.authorization) {
    grpc::ChannelArguments arguments;
    arguments.SetMaxReceiveMessageSize(options.max_reply_bytes);
    arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
    arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
    arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
    arguments.SetInt(GRPC_ARG_DNS_MIN_TIME_BETWEEN_RESOLUTIONS_MS, 1000);
    // A retry policy published in DNS could repeat a call that ran.
    arguments.SetInt(GRPC_ARG_SERVICE_CONFIG_DISABLE_RESOLUTION, 1);
    if (!options.tls_server_name.empty()) {
      arguments.SetSslTargetNameOverride(options.tls_server_name);
    }
    channel_ = grpc::CreateCustomChannel(
        settings.target,
        settings.tls
            ? grpc::SslCredentials({settings.authorities, settings.key, settings.certificate})
            : grpc::InsecureChannelCredentials(),
        arguments);
  }

  Route route(const std::string& method, Form form) override {
    const auto type = form == Form::unary ? RpcMethod::NORMAL_RPC : RpcMethod::BIDI_STREAMING;
    return {std::make_shared<const Route::Path>(method, type, channel_)};
  }

  Outcome call(const Route& route, const Request& request, std::string& reply) override {
    grpc::ClientContext context;
    prepare(context, route, request);
    ByteBuffer received;
    const grpc::Status status = grpc::internal::BlockingUnaryCall(
        channel_.get(), route.path->method, &context, to_buffer(request.bytes), &received);
    if (status.ok()) copy_buffer(received, reply);
    return to_outcome(status, context);
  }

  std::unique_ptr<ByteStream> open(const Route& route, const Request& request) override;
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
  void prepare(grpc::ClientContext& context, const Route& route = {}, const Request& request = {}) {
    // An idle connection may have closed unseen, and a call written to it could not be repeated.
    const Deadline now = Deadline::clock::now();
    if (now - last_used_.exchange(now, std::memory_order_relaxed) > 2ms) pause(now);

    if (request.deadline != no_deadline) context.set_deadline(to_timespec(request.deadline));
    if (!authorization_.empty()) context.AddMetadata("authorization", authorization_);
    if (route.id != 0) context.AddMetadata(std::string(v1::id_key), std::to_string(route.id));
    if (route.format == Format::json) context.AddMetadata(std::string(v1::format_key), "json");
    if (!request.options) return;
    for (const auto& [key, value] : request.options->metadata) context.AddMetadata(key, value);
  }

 private:
  std::shared_ptr<grpc::Channel> channel_;
  std::string authorization_;
  std::atomic<Deadline> last_used_ = Deadline::clock::now();
};

class GrpcByteStream final : public ByteStream {
 public:
  GrpcByteStream(GrpcChannel& channel, const Route& route, const Request& request) {
    channel.prepare(context_, route, request);
    stream_.reset(grpc::internal::ClientReaderWriterFactory<ByteBuffer, ByteBuffer>::Create(
        channel.channel().get(), route.path->method, &context_));
  }
  ~GrpcByteStream() override { context_.TryCancel(); }

  bool write(std::string_view message) override { return stream_->Write(to_buffer(message)); }
  void close() override { stream_->WritesDone(); }
  void cancel() override { context_.TryCancel(); }

  bool read(std::string& message) override {
    ByteBuffer buffer;
    if (!stream_->Read(&buffer)) return false;
    copy_buffer(buffer, message);
    return true;
  }

  Outcome finish(Metadata& metadata) override {
    const grpc::Status status = stream_->Finish();
    for (const auto* entries :
         {&context_.GetServerInitialMetadata(), &context_.GetServerTrailingMetadata()}) {
      for (const auto& [key, value] : *entries) {
        metadata.emplace_back(std::string(key.begin(), key.end()),
                              std::string(value.begin(), value.end()));
      }
    }
    return to_outcome(status, context_);
  }

 private:
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientReaderWriter<ByteBuffer, ByteBuffer>> stream_;
};

class GrpcEventStream final : public EventStream {
 public:
  GrpcEventStream(GrpcChannel& channel, const std::string& method, grpc::CompletionQueue& queue) {
    channel.prepare(context_);
    stream_ =
        grpc::GenericStub(channel.channel()).PrepareCall(&context_, grpc_path(method), &queue);
    stream_->StartCall(&started_);
  }

  void write(std::string_view message) override { stream_->Write(to_buffer(message), &written_); }
  void close() override { stream_->WritesDone(&written_); }
  void read() override { stream_->Read(&buffer_, &read_); }
  std::string_view message() override { return copy_buffer(buffer_, message_), message_; }
  void finish() override { stream_->Finish(&status_, &finished_); }
  Outcome outcome() const override { return to_outcome(status_, context_); }
  void cancel() override { context_.TryCancel(); }

 private:
  grpc::ClientContext context_;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> stream_;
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

  std::unique_ptr<EventStream> open(const std::string& method) override {
    return std::make_unique<GrpcEventStream>(channel_, method, queue_);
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

std::unique_ptr<ByteStream> GrpcChannel::open(const Route& route, const Request& request) {
  return std::make_unique<GrpcByteStream>(*this, route, request);
}

std::unique_ptr<EventQueue> GrpcChannel::events() {
  return std::make_unique<GrpcEventQueue>(*this);
}

}  // namespace

std::shared_ptr<Channel> Channel::connect(std::string_view address, const ClientOptions& options) {
  return std::make_shared<GrpcChannel>(ConnectionSettings(address, options), options);
}

}  // namespace byname::detail::remote
