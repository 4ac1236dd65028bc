#include "hosted_call.hpp"

#include <byname/proto/dispatcher.hpp>

#include "grpc/call_spec.hpp"

namespace byname::detail {
namespace {

/// grpc++ calls the `On` functions on any of its threads, and each only hands an event to the lane,
/// where all else happens. The context may not be used once the call is finished.
class HostedCall final : public grpc::ServerGenericBidiReactor,
                         public HostLane::Guest,
                         public Pooled,
                         private CallObserver {
 public:
  HostedCall(HostLane& host, grpc::GenericCallbackServerContext& context,
             std::shared_ptr<Origin> origin)
      : host_(host), context_(context), origin_(std::move(origin)), hold_(host.lane()) {
    host.deliver(opened_);
  }

 private:
  template <void (HostedCall::*handle)()>
  struct Event final : Task {
    explicit Event(HostedCall& about) : call(about) {}
    void run() override { (call.*handle)(); }
    HostedCall& call;
  };

  void OnReadDone(bool ok) override {
    // A stream that was cut short must not look complete.
    if (!ok && context_.IsCancelled()) return host_.deliver(read_failed_);
    ok ? host_.deliver(read_) : host_.deliver(input_ended_);
  }
  void OnWriteDone(bool ok) override {
    ok ? host_.deliver(written_) : host_.deliver(write_failed_);
  }
  void OnCancel() override { host_.deliver(cancelled_); }
  void OnDone() override { host_.deliver(done_); }

  void open() {
    Lane& lane = host_.lane();
    CallSpec spec;
    spec.origin = std::move(origin_);
    if (const auto due = context_.deadline(); due != decltype(due)::max()) {
      const auto left = std::max(due - std::chrono::system_clock::now(), Clock::duration::zero());
      spec.deadline = lane.deadline_after(left.count(), Clock::duration(1));
    }
    const Result<Call*> call = open_grpc_call(lane, context_.method(), std::move(spec), *this);
    call.ok() ? void(call_ = *call) : end_with(call.status(), false);
    host_.admit(*this);
    if (call_ != nullptr) call_->begin();
    read_on();
  }

  void read_on() {
    if (call_ != nullptr && call_->wants_input()) StartRead(&request_);
  }

  void take_request() {
    if (call_ == nullptr) return;
    if (Status s = host_.lane().check_message_size(request_.Length()); !s.ok()) {
      return call_->fail(std::move(s));
    }
    std::vector<grpc::Slice> slices;
    if (!request_.Dump(&slices).ok()) return call_->fail({Code::internal, "a message is corrupt"});
    Buffer message;
    message.reserve(request_.Length());
    for (const grpc::Slice& slice : slices) {
      message.append({reinterpret_cast<const char*>(slice.begin()), slice.size()});
    }
    request_.Clear();
    call_->receive(std::move(message), false);
    read_on();
  }

  void end_input() {
    if (call_ != nullptr) call_->end_input();
  }

  void on_input_wanted() override { StartRead(&request_); }

  void on_drain() override {
    if (call_ != nullptr) call_->drain();
  }

  void on_messages(const Metadata& headers, Buffer messages) override {
    queue(headers, std::move(messages));
    write_on();
  }

  void on_finish(Outcome& outcome) override {
    call_ = nullptr;
    queue(outcome.headers, std::move(outcome.reply));
    for (const auto [key, value] : outcome.trailers) {
      context_.AddTrailingMetadata(std::string(key), std::string(value));
    }
    end_with(outcome.status, outcome.started);
  }

  void queue(const Metadata& headers, Buffer messages) {
    if (!std::exchange(has_headers_, true)) {
      for (const auto [key, value] : headers) {
        context_.AddInitialMetadata(std::string(key), std::string(value));
      }
      // A stream's later items may ask for it. The lowest level is gzip, if the caller accepts it.
      if (call_ != nullptr || (!messages.empty() && messages.data()[0] != 0)) {
        context_.set_compression_level(GRPC_COMPRESS_LEVEL_LOW);
      }
    }
    hold_.set(hold_.bytes() + messages.size());
    queued_.take(messages);
  }

  void end_with(const Status& status, bool started) {
    if (!status.ok() && !started) {
      context_.AddTrailingMetadata(std::string(v1::not_started_key), "1");
    }
    status_.emplace(static_cast<grpc::StatusCode>(status.code()), std::string(status.message()));
    write_on();
  }

  /// grpc++ takes one message at a time, and then the status.
  void write_on() {
    if (writing_bytes_ > 0 || finished_) return;
    if (unsent_.empty()) unsent_ = (sending_ = std::move(queued_)).view();
    if (unsent_.empty()) {
      finished_ = status_.has_value();
      if (finished_) Finish(*status_);
      return;
    }
    const Message message = pop_message(unsent_);
    writing_bytes_ = message_prefix_size + message.bytes.size();
    const grpc::Slice slice(message.bytes.data(), message.bytes.size());
    grpc::ByteBuffer(&slice, 1).Swap(&reply_);
    grpc::WriteOptions options;
    if (!message.compressed) options.set_no_compression();
    const bool more = !unsent_.empty() || !queued_.empty();
    if (more) options.set_buffer_hint();
    finished_ = !more && status_ && status_->ok();
    finished_ ? StartWriteAndFinish(&reply_, options, *status_) : StartWrite(&reply_, options);
  }

  void count_written() {
    const std::size_t bytes = std::exchange(writing_bytes_, 0);
    hold_.set(hold_.bytes() - bytes);
    if (call_ != nullptr) call_->sent(bytes);
    write_on();
  }

  void abandon() {
    if (call_ != nullptr) std::exchange(call_, nullptr)->abandon();
    if (!std::exchange(finished_, true)) Finish(grpc::Status::CANCELLED);
  }

  void destroy() { delete this; }

  HostLane& host_;
  grpc::GenericCallbackServerContext& context_;
  std::shared_ptr<Origin> origin_;
  /// Null once its outcome is known.
  Call* call_ = nullptr;
  grpc::ByteBuffer request_;

  /// `reply_` is with grpc++. The next ones are `unsent_`, within `sending_`, and then `queued_`.
  grpc::ByteBuffer reply_;
  std::size_t writing_bytes_ = 0;
  std::string_view unsent_;
  Buffer sending_;
  Buffer queued_;
  Hold hold_;
  std::optional<grpc::Status> status_;
  bool has_headers_ = false;
  bool finished_ = false;

  Event<&HostedCall::open> opened_{*this};
  Event<&HostedCall::take_request> read_{*this};
  Event<&HostedCall::end_input> input_ended_{*this};
  Event<&HostedCall::abandon> read_failed_{*this};
  Event<&HostedCall::count_written> written_{*this};
  Event<&HostedCall::abandon> write_failed_{*this};
  Event<&HostedCall::abandon> cancelled_{*this};
  Event<&HostedCall::destroy> done_{*this};
};

}  // namespace

grpc::ServerGenericBidiReactor* host_call(HostLane& lane,
                                          grpc::GenericCallbackServerContext& context,
                                          std::shared_ptr<Origin> origin) {
  return new HostedCall(lane, context, std::move(origin));
}

}  // namespace byname::detail
