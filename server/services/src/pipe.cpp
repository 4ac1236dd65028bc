#include "pipe.hpp"

#include <fmt/format.h>

#include <boost/intrusive/list.hpp>
#include <byname/call/channel.hpp>
#include <byname/call/strand_executor.hpp>

#include "carried_call.hpp"
#include "pipe_backlog.hpp"

namespace byname::detail {
namespace {

/// A batch of replies is cut here, well under the 4 MiB that clients accept.
constexpr std::size_t max_batch_bytes = std::size_t{256} << 10U;
/// What a batch's own fields may add to its replies.
constexpr std::size_t batch_overhead = 16;
/// How often the backlog is searched for calls whose deadline has passed.
constexpr std::chrono::milliseconds expiry_interval(50);

/// The calls of one Pipe stream. Those answered in one round of the lane leave as one batch.
class Pipe : private Task, private Waiter, private Timer {
 public:
  explicit Pipe(CallContext& context)
      : context_(context),
        carrier_(context.call),
        channel_(*carrier_.channel()),
        lane_(carrier_.lane()),
        share_(carrier_.share()),
        paced_(carrier_.origin()->metadata.find(v1::paced_key).has_value()),
        backlog_(share_),
        answered_hold_(share_, Holding::reply) {
    context_.on_drain = this;
    run();
    if (paced_ && lane_.options().keepalive.count() > 0) expire();
  }
  ~Pipe() {
    context_.on_drain = nullptr;
    if (flush_ != nullptr) flush_->pipe = nullptr;
    calls_.clear_and_dispose(std::default_delete<Entry>());
    answered_.clear_and_dispose(std::default_delete<Entry>());
  }

  bool idle() const { return calls_.empty() && answered_.empty() && backlog_.empty(); }

  void take(v1::PipeRequest& request) {
    if (request.max_reply_bytes != 0) max_reply_bytes_ = request.max_reply_bytes;
    std::span<const v1::CallRequest> calls = request.calls;
    while (!calls.empty() && backlog_.empty() && try_start(calls.front(), lane_.now())) {
      calls = calls.subspan(1);
    }
    if (!calls.empty()) {
      backlog_.add(calls, channel_.item_bytes(), lane_.now());
      if (!Waiter::is_linked()) share_.ledger.go_or_wait(*this, {&share_, this});
      hold_input_if_far_ahead();
    } else if (!request.calls.empty()) {
      give_credit(channel_.item_bytes());
    }
    cancel(request.cancel);
    if (request.ping && channel_.unsent_bytes() == 0) send_soon();
  }

  /// The caller has finished writing, and so can answer no ping.
  void end_input() { Timer::unlink(); }

  /// Raised when calls have left.
  Signal progress;

 private:
  struct Entry final : CarriedCall, boost::intrusive::list_base_hook<>, Pooled {
    explicit Entry(Pipe& owner) : pipe(owner) {}
    void on_answer() override { pipe.answer(*this); }
    Pipe& pipe;
  };

  /// Apart from the pipe, which may end while this waits for the end of the round.
  struct Flush final : Task, Pooled {
    explicit Flush(Pipe* owner) : pipe(owner) {}
    void run() override {
      const std::unique_ptr<Flush> self(this);
      if (pipe == nullptr) return;
      pipe->flush_ = nullptr;
      pipe->send_batch();
    }
    Pipe* pipe;
  };

  Entry& add_entry() {
    calls_.push_back(*new Entry(*this));
    return calls_.back();
  }

  bool try_start(const v1::CallRequest& request, Clock::time_point came_at) {
    if (!share_.may_open_call() || channel_.closed()) return false;
    if (request.json.value_or(request.protobuf).size() > small_message_bytes) {
      const Pipeline& pipeline = lane_.pipeline();
      const auto binding =
          request.id != 0 ? pipeline.find(request.id) : pipeline.find(request.name);
      if (binding && !share_.has_request_room(&share_.budget->of_object(binding->object_index))) {
        return false;
      }
    }
    add_entry().start(carrier_, request, lane_.now() - came_at);
    return true;
  }

  bool try_go() override {
    expire_backlog();
    give_credit(
        backlog_.start_some([this](const v1::CallRequest& request, Clock::time_point came_at) {
          return try_start(request, came_at);
        }));
    hold_input_if_far_ahead();
    if (idle()) progress.raise();
    return backlog_.empty();
  }

  /// A caller that keeps within its credit never is.
  void hold_input_if_far_ahead() {
    const std::size_t most = v1::first_pipe_credit + lane_.options().max_message_bytes;
    channel_.hold_input(backlog_.batch_bytes() > most || (!backlog_.empty() && share_.in_excess()));
  }

  void give_credit(std::size_t bytes) {
    if (!paced_) return;
    batch_.credit += bytes;
    if (batch_.credit >= v1::first_pipe_credit / 4) send_soon();
  }

  void cancel(std::vector<std::uint64_t>& tags) {
    if (tags.empty()) return;
    std::ranges::sort(tags);
    for (auto next = calls_.begin(); next != calls_.end();) {
      Entry& entry = *next++;
      if (std::ranges::binary_search(tags, entry.tag())) entry.cancel();
    }
    backlog_.answer_some([&](const v1::CallRequest& request, Clock::time_point /*came_at*/) {
      if (!std::ranges::binary_search(tags, request.tag)) return false;
      add_entry().refuse(request.tag, cancelled_by_caller());
      return true;
    });
  }

  void expire_backlog() {
    const Clock::time_point now = lane_.now();
    if (now < next_expiry_) return;
    next_expiry_ = now + expiry_interval;
    backlog_.answer_some([&](const v1::CallRequest& request, Clock::time_point came_at) {
      const auto waited = std::chrono::floor<std::chrono::microseconds>(now - came_at).count();
      if (request.timeout_micros == 0 || std::cmp_less(waited, request.timeout_micros))
        return false;
      add_entry().refuse(request.tag, deadline_passed());
      return true;
    });
  }

  void answer(Entry& entry) {
    if (const std::size_t bytes = entry.reply_bytes(); bytes > max_reply_bytes_) {
      entry.refuse_reply(
          {Code::resource_exhausted,
           fmt::format("the reply takes {} bytes, which is over max_reply_bytes ({})", bytes,
                       max_reply_bytes_)});
    }
    const std::size_t bytes = entry.reply_bytes();
    if (!answered_.empty() && batch_bytes_ + bytes > std::min(max_batch_bytes, max_reply_bytes_)) {
      send_batch();
    }
    batch_bytes_ += bytes;
    if (batch_bytes_ > small_message_bytes) answered_hold_.set(batch_bytes_);
    answered_.splice(answered_.end(), calls_, calls_.iterator_to(entry));
    send_soon();
  }

  void send_soon() {
    if (flush_ == nullptr) lane_.loop().defer(*(flush_ = new Flush(this)));
  }

  void send_batch() {
    // What else there is to say goes ahead of replies that are large, or leave no room for it.
    if (paced_ && batch_bytes_ + batch_overhead > std::min(max_batch_bytes, max_reply_bytes_)) {
      batch_.next_bytes = batch_bytes_;
      put_batch();
    }
    try {
      put_replies();
    } catch (const std::bad_alloc&) {
      batch_.replies.clear();
      for (Entry& entry : answered_) entry.refuse_reply(out_of_memory());
      put_replies();
    }
    batch_bytes_ = 0;
    answered_hold_.set(0);
    answered_.clear_and_dispose(std::default_delete<Entry>());
    progress.raise();
  }

  void put_replies() {
    for (const Entry& entry : answered_) entry.fill(batch_.replies.emplace_back());
    put_batch();
  }

  void put_batch() {
    channel_.put(&batch_);
    batch_.replies.clear();
    batch_.credit = batch_.next_bytes = 0;
    batch_.ping = false;
  }

  /// Sends the drain notice, once.
  void run() override {
    if (context_.draining && !std::exchange(batch_.draining, true)) put_batch();
  }

  /// A proxy answers HTTP/2's pings itself, so only a message shows that the caller is alive.
  void expire() override {
    const Clock::duration patience = lane_.options().keepalive;
    const Clock::time_point now = lane_.now();
    if (pinged_at_ <= channel_.heard_at()) {
      if (now - channel_.heard_at() >= patience) {
        pinged_at_ = now;
        batch_.ping = true;
        put_batch();
      }
    } else if (channel_.input_held() || carrier_.intake().waiting() ||
               channel_.unsent_bytes() > 0 || now - checked_at_ > patience) {
      // The ping cannot have left, its answer cannot come, or this thread has been held up.
      pinged_at_ = now;
    } else if (now - pinged_at_ >= patience) {
      lane_.stats().refused(Refusal::stalled_peer);
      return carrier_.fail({Code::unavailable, "the caller did not answer a ping (--keepalive)"});
    }
    checked_at_ = now;
    lane_.loop().set_timer(*this, now + patience / 4);
  }

  CallContext& context_;
  Call& carrier_;
  Channel& channel_;
  Lane& lane_;
  Share& share_;
  const bool paced_;
  PipeBacklog backlog_;
  boost::intrusive::list<Entry> calls_;
  boost::intrusive::list<Entry> answered_;
  Hold answered_hold_;
  std::size_t batch_bytes_ = 0;
  std::size_t max_reply_bytes_ = SIZE_MAX;
  /// The next message, but for its replies.
  v1::PipeReply batch_;
  Flush* flush_ = nullptr;
  Clock::time_point pinged_at_;
  Clock::time_point checked_at_;
  Clock::time_point next_expiry_;
};

}  // namespace

boost::asio::awaitable<void> serve_pipe(Context& context, Source<v1::PipeRequest> in,
                                        Sink<v1::PipeReply> /*out*/) {
  Pipe pipe(CallContext::of(context));
  while (auto request = co_await in.read()) pipe.take(*request);
  pipe.end_input();
  co_await wait_until(pipe.progress, [&pipe] { return pipe.idle(); });
}

}  // namespace byname::detail
