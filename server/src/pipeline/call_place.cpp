#include <fmt/format.h>

#include "pipeline/call.hpp"
#include "pipeline/coroutine.hpp"
#include "pipeline/relief.hpp"

// Choosing the thread that runs a call's method.

namespace byname::detail {

TurnQueue* Call::turn() const {
  if (coroutine_) return coroutine_->strand().turn.get();
  return binding_.method.concurrent ? nullptr : &binding_.service.turn();
}

bool Call::try_borrow_turn() const {
  // A factory may block, and so may a `Writer`.
  return (coroutine_ || !channel_) && binding_.target.load(std::memory_order_relaxed) != nullptr &&
         (turn() == nullptr || turn()->try_borrow());
}

void Call::start() {
  const Method& method = binding_.method;
  if (!channel_ && (method.coroutine || signature().server_streams)) open_streams();
  workers = pool().get();
  away_ = true;
  // A call that takes a turn may not overtake those before it.
  const bool may_run_now = method.nonblocking && (method.concurrent || lane_.ready_.empty());
  if (may_run_now && try_borrow_turn()) {
    run_here(nullptr);
  } else {
    lane_.ready_.push_back(*this);
  }
}

bool Call::place(Task& ready) {
  auto& call = static_cast<Call&>(ready);
  Lane& lane = call.lane_;
  const bool nonblocking = call.binding_.method.nonblocking;
  const bool worth_lending = !nonblocking && !call.channel_ && call.route_->speed.quick(lane.now());
  Relief* relief = worth_lending ? lane.relief_for_lending() : nullptr;
  if ((relief != nullptr || nonblocking) && call.try_borrow_turn()) return call.run_here(relief);
  call.send_to_workers();
  return true;
}

/// With the turn, on the lane's thread. Returns false if that has lost the lane.
bool Call::run_here(Relief* relief) {
  Reservation room;
  TurnQueue* const borrowed = turn();
  if (!find_reply_room(room)) {
    ++lane_.calls_away_;
    if (borrowed != nullptr) borrowed->unlock();
    return true;
  }
  if (relief != nullptr) return run_on_lent_thread(*relief);
  const bool finished = invoke_and_give_turn_back();
  if (finished && !channel_) {
    lane_.tick();
    complete();
    return true;
  }
  ++lane_.calls_away_;
  if (finished) return_to_lane();
  return true;
}

bool Call::run_on_lent_thread(Relief& relief) {
  // Written as if the method will block, since the lane cannot be touched once it has.
  route_->speed.assume_slow();
  ++lane_.threads_left_behind_;
  const Clock::time_point began = lane_.now();
  const std::uint64_t ticket = relief.enter_method();
  invoke_and_give_turn_back();
  if (!relief.leave_method(ticket)) {
    time_on_lent_thread_ = Clock::now() - began;
    return_to_lane();
    return false;
  }
  --lane_.threads_left_behind_;
  const Clock::time_point ended = lane_.tick();
  route_->speed.took(ended - began, ended);
  complete();
  return true;
}

bool Call::invoke_and_give_turn_back() {
  const bool finished = invoke();
  if (TurnQueue* borrowed = turn()) borrowed->unlock();
  return finished;
}

void Call::send_to_workers() {
  TaskList* const batch = route_->built_in ? nullptr : &lane_.for_workers_;
  const std::size_t queued =
      calls_waiting() + (binding_.method.concurrent && batch != nullptr ? batch->size() : 0);
  // The last places are kept for connections that have few calls open.
  const std::size_t to_leave = std::min(queued, share_.open_calls) / 8;
  if (reported_ || queued + to_leave >= lane_.options().max_queued_calls) {
    away_ = false;
    if (reported_) return dispose();
    lane_.stats().refused(Refusal::queued_calls);
    return fail(overload(fmt::format("{} calls are waiting for {} (--max-queued-calls)", queued,
                                     binding_.service.name())));
  }
  lane_.expects_more_ |= ++lane_.calls_away_ > 1;
  if (TurnQueue* queue = turn()) return queue->enqueue(*this, batch);
  batch != nullptr ? batch->push_back(*this) : workers->submit(*this);
}

}  // namespace byname::detail
