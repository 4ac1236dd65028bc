#include "pipeline/lane.hpp"

#include <fmt/format.h>

#include "pipeline/call.hpp"
#include "pipeline/router.hpp"

namespace byname::detail {

Status message_too_large(const Options& options) {
  return {Code::resource_exhausted,
          fmt::format("the message is over the limit of {} bytes (--max-message-bytes)",
                      options.max_message_bytes)};
}

Lane::Lane(Pipeline& pipeline, LaneDriver& driver)
    : pipeline_(pipeline),
      driver_(driver),
      stats_(pipeline.add_lane_stats()),
      router_(std::make_unique<Router>(pipeline, stats_)),
      inbox_(std::make_shared<Inbox>(*pipeline.workers(), [&driver] { driver.wake(); })),
      ledger_(pipeline.budget(), stats_.held_bytes, inbox_) {}

Lane::~Lane() { inbox_->close(); }

const Status& Lane::identify(Origin& origin) {
  if (origin.parent) {
    const Status& status = identify(*origin.parent);
    origin.caller = origin.parent->caller;
    return status;
  }
  const Authenticator* authenticator = pipeline_.authenticator();
  if (authenticator != nullptr && origin.authenticated_at != authenticator->generation()) {
    origin.authenticated_at = authenticator->generation();
    auto caller = authenticator->authenticate(origin);
    origin.authentication = caller.status();
    origin.caller = caller.ok() ? std::move(*caller) : nullptr;
  }
  return origin.authentication;
}

Status Lane::check_message_size(std::size_t size) {
  if (size <= options().max_message_bytes) return {};
  stats_.refused(Refusal::message_bytes);
  return message_too_large(options());
}

Status Lane::refuse_for_memory() {
  stats_.refused(Refusal::held_bytes);
  return overload(fmt::format("it holds too many requests and replies (--max-held-bytes is {})",
                              options().max_held_bytes));
}

void Lane::set_timer(Timer& timer, Clock::time_point due) {
  timer.unlink();
  timer.due_ = due;
  timers_.insert(timer);
}

void Lane::run_timers() {
  while (!timers_.empty() && timers_.begin()->due_ <= now_) {
    Timer& timer = *timers_.begin();
    timer.unlink();
    timer.expire();
  }
}

void Lane::check_revocations() {
  const std::uint64_t generation = pipeline_.authenticator()->generation();
  if (std::exchange(checked_generation_, generation) == generation) return;
  // Ending one call may end others.
  for (auto unchecked = std::move(revocable_); !unchecked.empty();) {
    revocable_.splice(revocable_.end(), unchecked, unchecked.begin());
    revocable_.back().check_access();
  }
}

Relief* Lane::relief_for_lending() {
  // Past this in one round, the workers share the load and the sockets get their thread back.
  constexpr std::chrono::milliseconds longest_round(1);
  constexpr std::size_t most_left_behind = 4;
  const bool can_spare =
      now_ - round_began_ < longest_round && threads_left_behind_ < most_left_behind;
  return can_spare ? driver_.relief() : nullptr;
}

Rest Lane::run_round() {
  TaskList posted;
  inbox_->take_all(posted);
  round_began_ = tick();
  if (!revocable_.empty()) check_revocations();
  while (Task* task = posted.pop()) task->run();
  run_timers();
  do {
    while (Task* call = ready_.pop()) {
      if (!Call::place(*call)) return Rest::relieved;
    }
    while (Task* task = deferred_.pop()) task->run();
    ledger_.settle(now_);
  } while (!ready_.empty() || !deferred_.empty());
  pipeline_.workers()->submit(for_workers_);

  Clock::time_point due = timers_.empty() ? Clock::time_point::max() : timers_.begin()->due_;
  if (ledger_.has_waiters()) due = std::min(due, now_ + Ledger::poll_interval);
  if (wake_time_ <= now_) wake_time_ = Clock::time_point::max();
  if (due < wake_time_) driver_.wake_at(wake_time_ = due);
  const bool naps = std::exchange(expects_more_, false) && calls_away_ > 0;
  return inbox_->begin_rest(naps ? Rest::nap : Rest::sleep);
}

}  // namespace byname::detail
