#include "hosted_call.hpp"

#include <grpc/support/time.h>

#include <byname/call/built_in_names.hpp>
#include <byname/grpc/open_call.hpp>
#include <byname/memory/buffer_queue.hpp>
#include <cmath>

#include "end_probe.hpp"

namespace byname::detail {
namespace {

/// grpc++ shows a request's size only once it is whole. So a connection reads at once only as many
/// as could fill its share, and this much more.
bool may_read_another(const Share& share, std::size_t largest_request) {
  constexpr std::int64_t beyond_share = std::int64_t{64} << 20U;
  const std::int64_t held = share.held(Holding::overflow);
  const auto room = static_cast<std::size_t>(
      std::max<std::int64_t>(share.budget->share + beyond_share - held, 0));
  return held < share.budget->half &&
         share.hosted_reads <= room / std::max<std::size_t>(largest_request, 1);
}

/// grpc++ calls the `On` functions on any of its threads, and each only hands an event to the lane,
/// where all else happens. The context may not be used once the call is finished.
class HostedCall final : public grpc::ServerGenericBidiReactor,
                         public Guest,
                         private CallObserver,
                         private Waiter,
                         private Arrival,
                         private Timer {
 public:
  HostedCall(HostLane& host, grpc::GenericCallbackServerContext& context,
             std::shared_ptr<Origin> origin)
      : host_(host), context_(context), origin_(std::move(origin)) {
    deliver(opened_);
  }

 private:
  template <void (HostedCall::*handle)()>
  struct Event final : Task {
    explicit Event(HostedCall& about) : call(about) {}
    void run() override {
      (call.*handle)();
      call.release();
    }
    HostedCall& call;
  };

  Task& counted(Task& event) {
    ++owners_;
    return event;
  }
  void deliver(Task& event) { host_.lane.loop().visit(counted(event)); }
  void release() {
    if (--owners_ == 0) delete this;
  }

  void OnReadDone(bool ok) override {
    if (!ok && context_.IsCancelled()) return deliver(read_failed_);
    if (ok) return deliver(read_);
    deliver(input_ended_);
  }
  void OnWriteDone(bool ok) override {
    if (ok) return deliver(written_);
    deliver(write_failed_);
  }
  void OnCancel() override { deliver(cancelled_); }
  void OnDone() override { release(); }

  void arrive() {
    const Peer& peer = *origin_->peer;
    peer.share = host_.share_of(peer.address);
    hold_.emplace(*peer.share, Holding::reply);
    host_.lane.admit(*this);
    if (context_.method() == health_check_path) return open();
    peer.share->ledger.go_or_wait(*this, {peer.share.get(), peer.share.get()});
  }

  /// grpc++ has no limit on streams unless the program sets one.
  bool try_go() override {
    Share& share = hold_->share();
    if (share.hosted_streams >= most_calls_per_connection ||
        !may_read_another(share, host_.lane.options().max_message_bytes)) {
      return false;
    }
    ++share.hosted_streams;
    takes_a_stream_ = true;
    open();
    return true;
  }

  void open() {
    Lane& lane = host_.lane;
    CallSpec spec;
    spec.origin = origin_;
    // As a system_clock time, a distant deadline would overflow.
    const gpr_timespec left = gpr_convert_clock_type(context_.raw_deadline(), GPR_TIMESPAN);
    if (left.tv_sec != gpr_inf_future(GPR_TIMESPAN).tv_sec) {
      const double micros = std::max(gpr_timespec_to_micros(left), 0.0);
      spec.deadline = lane.deadline_after(std::llround(micros), std::chrono::microseconds(1));
    }
    const Result<Call*> call = open_grpc_call(lane, context_.method(), std::move(spec), *this);
    if (!call.ok()) return end_with(call.status(), false);
    call_ = *call;
    if (!call_->signature().client_streams) {
      ++hold_->share().hosted_reads;
      reads_request_ = true;
      hold_->share().ledger.watch(*this);
    }
    if (draining_) call_->drain();
    if (call_ != nullptr) call_->begin();
    read_on();
  }

  void read_on() {
    if (call_ != nullptr && call_->wants_input()) StartRead(&request_);
  }

  void end_reading() {
    Arrival::unlink();
    if (std::exchange(reads_request_, false)) --hold_->share().hosted_reads;
  }

  bool lapse() override {
    end_reading();
    return true;
  }

  void take_request() {
    end_reading();
    if (call_ == nullptr) return;
    if (Status s = host_.lane.check_message_size(request_.Length()); !s.ok()) {
      return call_->fail(std::move(s));
    }
    grpc::Slice slice;
    if (!request_.DumpToSingleSlice(&slice).ok()) {
      return call_->fail({Code::internal, "a message is corrupt"});
    }
    request_.Clear();
    const std::string_view message(reinterpret_cast<const char*>(slice.begin()), slice.size());
    // As generated services do, it does not wait for the end, which would cost one more read.
    if (!call_->signature().client_streams) return call_->run(message);
    Buffer item;
    append_message(item, {message});
    call_->receive(item);
    read_on();
  }

  void end_input() {
    if (call_ == nullptr) return;
    if (!call_->signature().client_streams) return call_->end_input();
    probing_ = true;
    probe_end(context_.c_call(), [this, &event = counted(probed_)](bool complete) {
      input_complete_ = complete;
      host_.lane.loop().post(event);
    });
  }

  void end_stream() {
    probing_ = false;
    if (finished_) Guest::unlink();
    if (call_ == nullptr) return;
    if (input_complete_) return call_->end_input();
    abandon();
  }

  void on_input_wanted() override { StartRead(&request_); }

  void on_drain() override {
    draining_ = true;
    if (call_ != nullptr) call_->drain();
  }

  void on_messages(const HeaderBlock& headers, Buffer messages) override {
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

  void queue(const HeaderBlock& headers, Buffer messages) {
    if (!std::exchange(has_headers_, true)) {
      for (const auto [key, value] : headers) {
        context_.AddInitialMetadata(std::string(key), std::string(value));
      }
      // A stream's later items may ask for it. The lowest level is gzip, if the caller accepts it.
      if (call_ != nullptr || (!messages.empty() && messages.data()[0] != 0)) {
        context_.set_compression_level(GRPC_COMPRESS_LEVEL_LOW);
      }
    }
    hold_->set(hold_->bytes() + messages.size());
    queued_.push(messages);
  }

  void end_with(const Status& status, bool started) {
    add_byname_trailers(status, started, [this](std::string_view key, std::string_view value) {
      context_.AddTrailingMetadata(std::string(key), std::string(value));
    });
    status_.emplace(static_cast<grpc::StatusCode>(status.code()), std::string(status.message()));
    write_on();
  }

  /// A large message that ends its buffer is handed over, so that it is not held twice.
  grpc::Slice slice_of(std::string_view message) {
    if (message.size() <= small_message_bytes || !unsent_.empty())
      return {message.data(), message.size()};
    return {const_cast<char*>(message.data()), message.size(),
            [](void* owner) { delete static_cast<Buffer*>(owner); },
            new Buffer(std::move(sending_))};
  }

  /// grpc++ takes one message at a time, and then the status.
  void write_on() {
    if (writing_bytes_ > 0 || finished_) return;
    if (unsent_.empty()) unsent_ = (sending_ = queued_.pop()).view();
    if (unsent_.empty()) {
      if (status_) finish_with(finish_);
      return;
    }
    const Message message = pop_message(unsent_);
    writing_bytes_ = message_prefix_size + message.bytes.size();
    const grpc::Slice slice = slice_of(message.bytes);
    grpc::ByteBuffer(&slice, 1).Swap(&reply_);
    options_.Clear();
    if (!message.compressed) options_.set_no_compression();
    const bool more = !unsent_.empty() || !queued_.empty();
    // With the hint, the write that carries the headers would never complete.
    if (std::exchange(has_written_, true) && more) options_.set_buffer_hint();
    // A large reply counts as held until it has left.
    const bool last = !more && status_ && status_->ok() && writing_bytes_ <= small_message_bytes;
    if (last) return finish_with(write_and_finish_);
    write_began_ = host_.lane.now();
    if (!Timer::is_linked()) check_reader_later();
    StartWrite(&reply_, options_);
  }

  void check_reader_later() {
    host_.lane.loop().set_timer(*this, host_.lane.now() + host_.lane.options().stall_timeout / 4);
  }

  /// grpc++ shows no progress within a message, and can send no status past one.
  void expire() override {
    Lane& lane = host_.lane;
    if (writing_bytes_ == 0) return;
    if (lane.now() - write_began_ < lane.options().stall_timeout ||
        !hold_->share().budget->starved(lane.now())) {
      return check_reader_later();
    }
    lane.stats().refused(Refusal::stalled_peer);
    context_.TryCancel();
  }

  /// Gives back all that is the lane's, since grpc++ may take a long while to call `OnDone`.
  void finish_with(Task& last_operation) {
    finished_ = true;
    if (!probing_) Guest::unlink();
    Waiter::unlink();
    end_reading();
    Timer::unlink();
    if (takes_a_stream_) --hold_->share().hosted_streams;
    hold_.reset();
    origin_.reset();
    sending_ = {};
    queued_ = {};
    host_.lane.loop().after_round(counted(last_operation));
  }

  // These may end the call at once, so they wait until nothing else is using it.
  void finish() { Finish(*status_); }
  void write_and_finish() { StartWriteAndFinish(&reply_, options_, *status_); }

  void count_written() {
    if (finished_) return;
    const std::size_t bytes = std::exchange(writing_bytes_, 0);
    reply_.Clear();
    hold_->set(hold_->bytes() - bytes);
    if (call_ != nullptr) call_->sent(bytes);
    write_on();
  }

  void abandon() {
    if (call_ != nullptr) std::exchange(call_, nullptr)->abandon();
    if (finished_) return;
    status_ = grpc::Status::CANCELLED;
    finish_with(finish_);
  }

  /// grpc++, and each event on its way.
  std::atomic<int> owners_ = 1;
  HostLane& host_;
  grpc::GenericCallbackServerContext& context_;
  std::shared_ptr<Origin> origin_;
  /// Null once its outcome is known.
  Call* call_ = nullptr;
  grpc::ByteBuffer request_;
  /// grpc++ does not wait for a probe, so the lane must.
  bool probing_ = false;
  bool input_complete_ = false;

  /// `reply_` is with grpc++. The next ones are `unsent_`, within `sending_`, and then `queued_`.
  grpc::ByteBuffer reply_;
  grpc::WriteOptions options_;
  std::size_t writing_bytes_ = 0;
  Clock::time_point write_began_;
  std::string_view unsent_;
  Buffer sending_;
  BufferQueue queued_;
  std::optional<Hold> hold_;
  std::optional<grpc::Status> status_;
  bool has_headers_ = false;
  bool has_written_ = false;
  bool finished_ = false;
  bool draining_ = false;
  bool takes_a_stream_ = false;
  bool reads_request_ = false;

  Event<&HostedCall::arrive> opened_{*this};
  Event<&HostedCall::take_request> read_{*this};
  Event<&HostedCall::end_input> input_ended_{*this};
  Event<&HostedCall::end_stream> probed_{*this};
  Event<&HostedCall::abandon> read_failed_{*this};
  Event<&HostedCall::count_written> written_{*this};
  Event<&HostedCall::abandon> write_failed_{*this};
  Event<&HostedCall::abandon> cancelled_{*this};
  Event<&HostedCall::finish> finish_{*this};
  Event<&HostedCall::write_and_finish> write_and_finish_{*this};
};

}  // namespace

grpc::ServerGenericBidiReactor* host_call(HostLane& lane,
                                          grpc::GenericCallbackServerContext& context,
                                          std::shared_ptr<Origin> origin) {
  return new HostedCall(lane, context, std::move(origin));
}

}  // namespace byname::detail
