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
  workers = lane_.pipeline().workers().get();
  away_ = true;
  // A call that takes a turn may not overtake those before it.
  const bool may_run_now = method.nonblocking && (method.concurrent || lane_.ready_.empty());
  if (may_run_now && try_borrow_turn()) return run_on_lane();
  lane_.ready_.push_back(*this);
}

bool Call::place(Task& ready) {
  auto& call = static_cast<Call&>(ready);
  Lane& lane = call.lane_;
  const bool nonblocking = call.binding_.method.nonblocking;
  const bool worth_lending = !nonblocking && !call.channel_ && call.route_->speed.quick(lane.now());
  Relief* relief = worth_lending ? lane.relief_for_lending() : nullptr;
  if (relief != nullptr && call.try_borrow_turn()) return call.run_on_lent_thread(*relief);
  if (nonblocking && call.try_borrow_turn()) {
    call.run_on_lane();
  } else {
    call.send_to_workers();
  }
  return true;
}

void Call::run_on_lane() {
  const bool finished = invoke_and_give_turn_back();
  if (finished && !channel_) {
    lane_.tick();
    return complete();
  }
  count_away(1);
  if (finished) return_to_lane();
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
  const std::size_t queued =
      calls_waiting() + (binding_.method.concurrent ? lane_.for_workers_.size() : 0);
  // The last places are kept for connections that have few calls here.
  const std::size_t to_leave = std::min(queued, origin_->peer->calls_away) / 8;
  if (reported_ || queued + to_leave >= lane_.options().max_queued_calls) {
    away_ = false;
    if (reported_) return complete();
    lane_.stats().refused(Refusal::queued_calls);
    return fail(
        {Code::resource_exhausted, fmt::format("{} calls are waiting for {} (--max-queued-calls)",
                                               queued, binding_.service.name())});
  }
  count_away(1);
  lane_.expects_more_ |= lane_.calls_away_ > 1;
  if (TurnQueue* queue = turn()) return queue->enqueue(*this, &lane_.for_workers_);
  lane_.for_workers_.push_back(*this);
}

void Call::count_away(int change) {
  lane_.calls_away_ += change;
  origin_->peer->calls_away += change;
}

}  // namespace byname::detail
