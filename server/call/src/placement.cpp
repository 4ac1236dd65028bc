#include <fmt/format.h>

#include <byname/call/call.hpp>
#include <byname/call/channel.hpp>
#include <byname/call/objects/call_objects.hpp>
#include <byname/call/placement.hpp>

#include "coroutine.hpp"
#include "gate.hpp"
#include "running_call.hpp"

namespace byname::detail {
namespace {

/// One call in this many has its method timed.
constexpr std::uint32_t timing_interval = 16;

}  // namespace

Placement::Placement(Call& call, Lane& lane, Route& route)
    : call_(call),
      lane_(lane),
      route_(route),
      method_(route.binding->method),
      timed_(route.opened++ % timing_interval == 0),
      slow_(route.speed.slow()),
      expected_time_(route.speed.last_time()) {}

const std::shared_ptr<Workers>& Placement::pool() const {
  return route_.built_in ? lane_.pipeline().own_workers() : lane_.pipeline().workers();
}

Strand Placement::make_strand() const {
  TurnQueue* needed = needed_turn();
  return {needed != nullptr ? needed->shared_from_this() : std::make_shared<TurnQueue>(),
          pool(),
          method_.nonblocking ? lane_.loop().inbox() : nullptr,
          &lane_.loop().context(),
          // Gathered items free their room only by coming to an end.
          needs_reply_room() && !gathers_ ? call_.origin()->peer->share : nullptr,
          {call_.shared_route(), &route_.reply_size},
          route_.built_in};
}

TurnQueue* Placement::turn() const {
  if (const Coroutine* coroutine = call_.coroutine()) return coroutine->strand().turn.get();
  return needed_turn();
}

TurnQueue* Placement::needed_turn() const {
  if (route_.involves_objects) [[unlikely]] {
    return call_.objects()->turn();
  }
  return method_.concurrent ? nullptr : &route_.binding->service.turn();
}

Replier::Need Placement::need() const {
  std::size_t bytes = route_.reply_size.expected();
  // A stream never counts as small, since nothing but its end says how long it is.
  if (gathers_) bytes = std::max({bytes, route_.gathered_size.expected(), small_message_bytes});
  return {bytes, abandoned() || !needs_reply_room()};
}

bool Placement::abandoned() const { return call_.is_abandoned(); }

std::size_t Placement::calls_waiting() const {
  if (const TurnQueue* needed = needed_turn()) return needed->depth();
  return workers->backlog() + (route_.gate != nullptr ? route_.gate->depth() : 0);
}

bool Placement::would_finish_late(Clock::time_point now, Clock::time_point deadline) const {
  const Clock::duration waited = now - call_.opened_at();
  const Clock::duration needed =
      std::clamp<Clock::duration>(2 * expected_time_, waited / 8, waited);
  return deadline - now < needed && calls_waiting() > 0;
}

bool Placement::keeps_others_waiting() const {
  return is_in_the_way() ||
         RunningCall::any([](const Call& outer) { return outer.placement().is_in_the_way(); });
}

bool Placement::is_in_the_way() const {
  const bool pool_is_spent = workers->thread_count() >= lane_.options().max_worker_threads;
  if (pool_is_spent && workers->backlog() > 0) return true;
  if (gate() != nullptr) return gate()->depth() > 0;
  // A destructor can wait.
  const bool has_disposal = lane_.pipeline().objects().has_queued_disposal(needed_turn());
  return calls_waiting() > (has_disposal ? 1 : 0);
}

std::chrono::nanoseconds Placement::time_on_thread(std::chrono::nanoseconds total) const {
  if (handed_over_) return std::max<std::chrono::nanoseconds>(total, Relief::patience);
  if (callback_waits_ == 0) return total;
  // The lane is served during those waits, so only the stretches between them hold it up. But a
  // wait that is ten times as long as a quick call costs the lane its thread.
  return std::max((total - callback_time_) / (callback_waits_ + 1),
                  callback_time_ / callback_waits_ / 10);
}

void Placement::begin() {
  workers = pool().get();
  away_ = true;
  TaskList& ready = lane_.run_queue().ready;
  // A call that takes a turn may not overtake those before it.
  if (method_.nonblocking && (needed_turn() == nullptr || ready.empty()) && try_borrow_turn()) {
    run_here(false);
  } else {
    ready.push_back(*this);
  }
}

bool Placement::place() {
  if (call_.objects() != nullptr && call_.objects()->within()) [[unlikely]] {
    nested_ = true;
    ++lane_.run_queue().away;
    pass_to_waiter();
    return true;
  }
  const bool lent = !method_.nonblocking && call_.channel() == nullptr &&
                    route_.speed.quick(lane_.now()) && lane_.loop().can_lend();
  if ((lent || method_.nonblocking) && try_borrow_turn()) return run_here(lent);
  send_to_workers();
  return true;
}

bool Placement::try_borrow_turn() const {
  if (Loop::is_within_work() && !route_.built_in) return false;
  // A factory may block, and so may a `Writer`.
  return (call_.coroutine() != nullptr || call_.channel() == nullptr) &&
         route_.binding->target.load(std::memory_order_acquire) != nullptr &&
         (turn() == nullptr || turn()->try_borrow());
}

bool Placement::find_reply_room(Reservation& room) {
  const void* order = &route_;
  if (!method_.concurrent)
    order = route_.involves_objects ? call_.objects()->order() : needed_turn();
  return call_.share().lines.admit(*this, need(), order, room);
}

void Placement::keep_room_if_gathering(Reservation& room) {
  if (gathers_ && call_.channel() != nullptr) call_.channel()->gathering_room.take_over(room);
}

/// With the turn, on the lane's thread. Returns false if that has lost the lane.
bool Placement::run_here(bool on_lent_thread) {
  Reservation room;
  Loop& loop = lane_.loop();
  // Counted as if another thread will finish it, since the lane cannot be touched once one has to.
  ++lane_.run_queue().away;
  if (TurnQueue* borrowed = turn(); !find_reply_room(room)) {
    if (borrowed != nullptr) borrowed->unlock();
    return true;
  }
  keep_room_if_gathering(room);
  if (on_lent_thread) {
    route_.speed.assume_slow();
    const Clock::time_point began = loop.now();
    if (!loop.lend([this] { invoke_and_give_turn_back(); })) {
      time_on_lent_thread_ = time_on_thread(Clock::now() - began);
      call_.return_to_lane();
      return false;
    }
    const Clock::time_point ended = loop.tick();
    route_.speed.took(time_on_thread(ended - began), ended);
  } else {
    const bool finished = invoke_and_give_turn_back();
    if (call_.channel() != nullptr) {
      if (finished) call_.return_to_lane();
      return true;
    }
    loop.tick();
  }
  complete();
  return true;
}

bool Placement::invoke_and_give_turn_back() {
  const bool finished = call_.invoke();
  if (TurnQueue* borrowed = turn()) borrowed->unlock();
  return finished;
}

void Placement::send_to_workers() {
  RunQueue& run_queue = lane_.run_queue();
  TaskList* const batch = route_.built_in ? nullptr : &run_queue.for_workers;
  const std::size_t queued =
      calls_waiting() + (needed_turn() == nullptr && batch != nullptr ? batch->size() : 0);
  if (abandoned()) return dispose();
  // The last places are kept for connections that have few calls open.
  const std::size_t to_leave = std::min(queued, call_.share().open_calls) / 8;
  if (queued + to_leave >= lane_.options().max_queued_calls) {
    away_ = false;
    lane_.stats().refused(Refusal::queued_calls);
    return call_.fail(overload(fmt::format("{} calls are waiting for {} (--max-queued-calls)",
                                           queued, route_.binding->service.name())));
  }
  run_queue.expects_more |= ++run_queue.away > 1;
  if (TurnQueue* queue = turn()) return queue->enqueue(*this, batch);
  if (batch != nullptr) return batch->push_back(*this);
  workers->submit(*this);
}

void Placement::dispose() {
  if (!route_.has_destructors) return call_.complete();
  // They may block.
  away_ = true;
  ++lane_.run_queue().away;
  workers = lane_.pipeline().own_workers().get();
  workers->submit(*this);
}

Gate* Placement::gate() const {
  // One that waited there would lose its turn, or keep a callback's thread from it.
  return route_.gate != nullptr && needed_turn() == nullptr && !nested_ ? route_.gate : nullptr;
}

void Placement::pass_to_waiter() {
  if (call_.objects()->offer_to_waiter(*this)) return;
  nested_ = false;
  TurnQueue* queue = turn();
  queue != nullptr ? queue->enqueue(*this) : workers->submit(*this);
}

void Placement::run_nested() {
  // It waits for no room, since the method that it would wait behind is waiting for it.
  Reservation room;
  const auto run_now = [&] { run_with(room); };
  if (turn() == nullptr) return run_now();
  // Two such calls can each have a turn that the other needs, so neither waits for ever.
  const Clock::time_point end = Clock::now() + lane_.options().stall_timeout;
  for (;;) {
    const TurnQueue::Attempt attempt = turn()->try_run_here(run_now);
    if (attempt == TurnQueue::Attempt::ran) return;
    if (attempt == TurnQueue::Attempt::go_elsewhere || abandoned() || Clock::now() >= end) break;
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  pass_to_waiter();
}

void Placement::run() {
  if (nested_) [[unlikely]] {
    return run_nested();
  }
  Reservation room;
  if (find_reply_room(room)) run_with(room);
}

/// The gate may have woken this call for a place that it will now not take.
void Placement::step_aside() {
  if (route_.gate != nullptr) route_.gate->offer_place();
}

void Placement::run_with(Reservation& room) {
  Gate* const gate = this->gate();
  if (gate != nullptr && !gate->enter(*this)) return;
  if (slow_) Inbox::wake_waiting_loops();
  keep_room_if_gathering(room);
  if (!call_.invoke()) return;
  if (gate != nullptr) gate->leave();
  room.release();
  call_.return_to_lane();
}

void Placement::note_news(bool returned) {
  lane_.run_queue().expects_more = true;
  if (!returned) return;
  if (time_on_lent_thread_.count() > 0) route_.speed.took(time_on_lent_thread_, lane_.now());
  complete();
}

void Placement::complete() {
  --lane_.run_queue().away;
  if (timed_ && invoked_at_ != Clock::time_point()) {
    lane_.stats().queue_time.record(invoked_at_ - call_.opened_at());
    route_.stats->invoke_time.record(invoke_time_);
    route_.speed.took(time_on_thread(invoke_time_), lane_.now());
  }
  call_.complete();
}

}  // namespace byname::detail
