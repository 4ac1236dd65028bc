#include "pipe/pipe.hpp"

#include <byname/call/channel.hpp>
#include <byname/call/objects/object_table.hpp>
#include <byname/call/objects/pipe_terms.hpp>
#include <byname/call/strand_executor.hpp>

#include "pipe/chains.hpp"
#include "pipe/outlet.hpp"
#include "pipe/stream.hpp"

namespace byname::detail {
namespace {

/// How often the backlog is searched for calls whose deadline has passed.
constexpr std::chrono::milliseconds expiry_interval(50);

/// Starts the calls of one Pipe stream, in order, as they have room and the objects that they need.
class Pipe : private Task, private Waiter, private Timer {
 public:
  explicit Pipe(CallContext& context)
      : context_(context),
        carrier_(context.call),
        channel_(*carrier_.channel()),
        lane_(carrier_.lane()),
        share_(carrier_.share()),
        paced_(carrier_.origin()->metadata.find(v1::paced_key).has_value()),
        objects_(paced_ ? std::make_shared<PipeObjects>() : nullptr),
        backlog_(share_),
        chains_(share_),
        outlet_(carrier_, paced_, progress) {
    context_.on_drain = this;
    run();
    if (paced_ && lane_.options().keepalive.count() > 0) expire();
  }
  ~Pipe() {
    context_.on_drain = nullptr;
    calls_.clear_and_dispose(std::default_delete<PipeCall>());
    if (objects_) lane_.pipeline().objects().release_all(*objects_);
  }

  bool idle() const {
    return calls_.empty() && outlet_.empty() && backlog_.empty() && chains_.empty();
  }

  void take(v1::PipeRequest& request) {
    const Change change(*this);
    if (request.max_reply_bytes != 0) outlet_.set_max_reply_bytes(request.max_reply_bytes);
    if (!request.release.empty()) {
      lane_.pipeline().objects().release(request.release, carrier_.permit().caller(),
                                         lane_.disposals());
    }
    if (!request.calls.empty()) take_calls(request.calls);
    cancel(request.cancel);
    if (paced_) {
      for (const v1::StreamPart& part : request.streams) take_part(part);
      take_callback_news(request);
    }
    if (request.ping && channel_.unsent_bytes() == 0) outlet_.send_soon();
  }

  /// The caller has finished writing, and so can answer no ping or callback, and give no credit.
  void end_input() {
    const Change change(*this);
    Timer::unlink();
    if (paced_) outlet_.callbacks()->close();
    for (const auto& [tag, stream] : Streams(streams_)) {
      stream->fail({Code::cancelled, "the caller closed the pipe"});
    }
  }

  /// Raised when calls have left.
  Signal progress;

 private:
  using Streams = std::map<std::uint64_t, std::shared_ptr<PipeStream>>;

  struct Entry final : PipeCall {
    explicit Entry(Pipe& owner) : pipe(owner) {}
    Status check_reply_size(std::size_t bytes) const override {
      return pipe.outlet_.check_size(bytes);
    }
    void on_answer() override { pipe.answer(*this); }
    void on_messages(const HeaderBlock& headers, Buffer messages) override {
      const HeaderBlock none;
      pipe.send_items(tag(), std::exchange(has_sent_headers_, true) ? none : headers, messages);
    }
    void on_input_wanted() override { pipe.settle_stream(tag()); }
    Pipe& pipe;
    std::shared_ptr<PipeStream> stream;
  };

  /// Calls that an answer has freed start when the outermost of these ends, and so never while a
  /// list of calls is being gone through.
  class Change {
   public:
    explicit Change(Pipe& pipe) : pipe_(pipe) { ++pipe_.changes_; }
    Change(const Change&) = delete;
    Change& operator=(const Change&) = delete;
    ~Change() {
      if (pipe_.changes_ == 1 && pipe_.chains_.has_ready()) pipe_.start_freed_calls();
      --pipe_.changes_;
    }

   private:
    Pipe& pipe_;
  };

  // Starting.

  void take_calls(std::vector<v1::CallRequest>& all) {
    if (paced_)
      std::erase_if(all, [this](const v1::CallRequest& call) { return take_early(call); });
    std::span<const v1::CallRequest> calls = all;
    while (!calls.empty() && backlog_.empty() && try_start(calls.front(), lane_.now())) {
      calls = calls.subspan(1);
    }
    if (calls.empty()) return outlet_.give_credit(channel_.item_bytes());
    backlog_.add(calls, channel_.item_bytes(), lane_.now());
    wait_for_room();
    hold_input_if_far_ahead();
  }

  /// Readies a call's stream. Returns true if a callback is making the call, which is then dealt
  /// with: those before it may be waiting for that very callback.
  bool take_early(const v1::CallRequest& request) {
    if (request.streams)
      streams_.try_emplace(request.tag, std::make_shared<PipeStream>(lane_, share_));
    if (request.within == 0 || !outlet_.callbacks()->find_wait(request.within)) return false;
    if (share_.open_calls >= 2 * most_calls_per_connection || share_.overloaded()) {
      refuse(request, lane_.refuse_for_memory());
    } else {
      start_in_order(request, lane_.now());
    }
    return true;
  }

  bool try_start(const v1::CallRequest& request, Clock::time_point came_at) {
    if (!share_.may_open_call() || channel_.closed()) return false;
    if (request.after.size() > small_message_bytes / 8 && !share_.has_request_room()) return false;
    if (request.json.value_or(request.protobuf).size() > small_message_bytes) {
      const Pipeline& pipeline = lane_.pipeline();
      const auto binding =
          request.id != 0 ? pipeline.find(request.id) : pipeline.find(request.name);
      if (binding && !share_.has_request_room(&share_.budget->of_object(binding->object_index))) {
        return false;
      }
    }
    start_in_order(request, came_at);
    return true;
  }

  void start_in_order(const v1::CallRequest& request, Clock::time_point came_at) {
    if (!paced_ || !chains_.hold_back(request, came_at)) start(request, came_at);
  }

  void start_freed_calls() {
    chains_.start_ready([this](const v1::CallRequest& request, Clock::time_point came_at) {
      start(request, came_at);
    });
    if (idle()) progress.raise();
  }

  void start(const v1::CallRequest& request, Clock::time_point came_at) {
    if (!paced_) return add_entry().start(carrier_, request, lane_.now() - came_at);
    if (chains_.follows_failure(request)) {
      return refuse(request, {Code::not_found, "the call that was to make its object has failed"});
    }
    if (request.callbacks.size() > max_parameters) {
      return refuse(request,
                    {Code::invalid_argument, "it has more callbacks than any method takes"});
    }
    PipeTerms terms{
        &objects_, request.result_reference, {}, nullptr, outlet_.callbacks()->most_bytes};
    for (const std::uint64_t id : request.callbacks) {
      terms.callbacks.push_back(std::make_shared<const LentCallback>(outlet_.callbacks(), id));
    }
    if (request.within != 0) terms.within = outlet_.callbacks()->find_wait(request.within);
    const auto stream = request.streams ? find_stream(request.tag) : nullptr;
    Entry& entry = add_entry();
    if (request.streams && (!stream || stream->has_started())) {
      return entry.refuse(request.tag, {Code::invalid_argument, "another stream has this tag"});
    }
    entry.stream = stream;
    entry.start(carrier_, request, lane_.now() - came_at, &terms);
    if (!stream || entry.answered()) return;
    stream->start(*entry.call());
    settle_stream(request.tag);
  }

  Entry& add_entry() {
    auto* entry = new Entry(*this);
    calls_.push_back(*entry);
    return *entry;
  }

  void wait_for_room() {
    if (!Waiter::is_linked()) share_.ledger.go_or_wait(*this, {&share_, this});
  }

  bool try_go() override {
    const Change change(*this);
    expire_backlog();
    outlet_.give_credit(
        backlog_.start_some([this](const v1::CallRequest& request, Clock::time_point came_at) {
          return try_start(request, came_at);
        }));
    hold_input_if_far_ahead();
    if (std::exchange(streams_wait_, false)) {
      for (const auto& [tag, stream] : streams_) streams_wait_ |= !stream->resume_output();
    }
    if (idle()) progress.raise();
    return pass_on_callback_credit() && backlog_.empty() && !streams_wait_;
  }

  /// A caller that keeps within its credit never is.
  void hold_input_if_far_ahead() {
    const std::size_t most = v1::first_pipe_credit + lane_.options().max_message_bytes;
    channel_.hold_input(backlog_.batch_bytes() > most || (!backlog_.empty() && share_.in_excess()));
  }

  // Answering.

  /// In place of starting it.
  void refuse(const v1::CallRequest& request, Status reason) {
    if (paced_) {
      for (const std::uint64_t id : request.callbacks) outlet_.callbacks()->drop(id);
    }
    add_entry().refuse(request.tag, std::move(reason));
  }

  void cancel(std::vector<std::uint64_t>& tags) {
    if (tags.empty()) return;
    std::ranges::sort(tags);
    for (auto next = calls_.begin(); next != calls_.end();) {
      PipeCall& entry = *next++;
      if (std::ranges::binary_search(tags, entry.tag())) entry.cancel();
    }
    const auto answer = [&](const v1::CallRequest& request, Clock::time_point /*came_at*/) {
      if (!std::ranges::binary_search(tags, request.tag)) return false;
      refuse(request, cancelled_by_caller());
      return true;
    };
    chains_.answer_some(answer);
    backlog_.answer_some(answer);
  }

  void expire_backlog() {
    const Clock::time_point now = lane_.now();
    if (now < next_expiry_) return;
    next_expiry_ = now + expiry_interval;
    backlog_.answer_some([&](const v1::CallRequest& request, Clock::time_point came_at) {
      const auto waited = std::chrono::floor<std::chrono::microseconds>(now - came_at).count();
      if (request.timeout_micros == 0 || std::cmp_less(waited, request.timeout_micros))
        return false;
      refuse(request, deadline_passed());
      return true;
    });
  }

  void answer(Entry& entry) {
    const Change change(*this);
    if (const auto stream = streams_.empty() ? nullptr : find_stream(entry.tag())) {
      if (stream == entry.stream || !stream->has_started()) streams_.erase(entry.tag());
    }
    if (entry.stream) entry.stream->stop();
    chains_.note_answer(entry.tag(), entry.status().ok());
    calls_.erase(calls_.iterator_to(entry));
    outlet_.add_reply(entry);
  }

  // Streams and callbacks.

  std::shared_ptr<PipeStream> find_stream(std::uint64_t tag) const {
    const auto found = streams_.find(tag);
    return found != streams_.end() ? found->second : nullptr;
  }

  void take_part(const v1::StreamPart& part) {
    if (const auto stream = find_stream(part.tag)) stream->take(part);
    settle_stream(part.tag);
  }

  void send_items(std::uint64_t tag, const HeaderBlock& headers, const Buffer& messages) {
    const auto stream = find_stream(tag);
    if (!stream) return;
    if (Status s = outlet_.send_items(tag, headers, messages.view()); !s.ok()) {
      return stream->fail(std::move(s));
    }
    stream->note_sent(messages.size());
    settle_stream(tag);
  }

  /// Lets each end of a stream go on, if it may.
  void settle_stream(std::uint64_t tag) {
    const auto stream = find_stream(tag);
    if (!stream) return;
    if (const std::uint64_t credit = stream->take_credit()) outlet_.give_stream_credit(tag, credit);
    if (stream->resume_output()) return;
    streams_wait_ = true;
    wait_for_room();
  }

  /// Not while replies pile up, since a caller can give credit for what it has not read.
  bool pass_on_callback_credit() {
    if (callback_credit_ == 0) return true;
    if (share_.replies_full()) return false;
    outlet_.callbacks()->add_credit(std::exchange(callback_credit_, 0));
    return true;
  }

  void take_callback_news(const v1::PipeRequest& request) {
    CallbackLine& line = *outlet_.callbacks();
    callback_credit_ += std::min<std::uint64_t>(request.callback_credit, INT32_MAX);
    if (!pass_on_callback_credit()) wait_for_room();
    for (const v1::CallbackReply& reply : request.callback_replies) {
      line.answer(reply.tag,
                  reply.code == 0 ? Status()
                                  : Status(to_code(reply.code),
                                           "the callback failed: " + std::string(reply.message)),
                  reply.json.value_or(reply.protobuf));
    }
  }

  // The caller's life.

  void run() override {
    if (context_.draining) outlet_.send_drain_notice();
  }

  /// A proxy answers HTTP/2's pings itself, so only a message shows that the caller is alive.
  void expire() override {
    const Clock::duration patience = lane_.options().keepalive;
    const Clock::time_point now = lane_.now();
    if (pinged_at_ <= channel_.heard_at()) {
      if (now - channel_.heard_at() >= patience) {
        pinged_at_ = now;
        outlet_.send_ping();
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
    const Clock::time_point due = std::max(pinged_at_, channel_.heard_at()) + patience;
    lane_.loop().set_timer(*this, std::min(due, now + patience / 4));
  }

  CallContext& context_;
  Call& carrier_;
  Channel& channel_;
  Lane& lane_;
  Share& share_;
  const bool paced_;
  const std::shared_ptr<PipeObjects> objects_;
  PipeBacklog backlog_;
  PipeChains chains_;
  PipeOutlet outlet_;
  boost::intrusive::list<PipeCall> calls_;
  Streams streams_;
  /// Some stream waits for the connection's replies to leave.
  bool streams_wait_ = false;
  std::uint64_t callback_credit_ = 0;
  int changes_ = 0;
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
