#include "pipeline/shutdown.hpp"

#include <byname/dispatch/thread_state.hpp>

namespace byname::detail {

bool Shutdown::run(std::function<void(Clock::time_point end)> drain) {
  std::call_once(begun_, [&] {
    drained_ = std::async(std::launch::async, [this, drain = std::move(drain)] {
      const Options& options = pipeline_.options();
      const Clock::time_point end = Clock::now() + options.grace;
      pipeline_.set_not_ready();
      std::this_thread::sleep_for(std::min(options.drain_delay, options.grace));
      drain(end);
    });
  });
  if (thread_state().serves_io || pipeline_.workers()->owns_this_thread()) return false;
  std::shared_future(drained_).wait();
  return calls_in_flight() == 0;
}

bool Shutdown::quiet_by(Clock::time_point end, const std::function<bool()>& busy) const {
  while ((busy && busy()) || calls_in_flight() > 0) {
    if (Clock::now() >= end) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

std::int64_t Shutdown::calls_in_flight() const {
  std::int64_t calls = 0;
  pipeline_.for_each_lane_stats([&calls](const LaneStats& lane) {
    calls += lane.calls_in_flight.get(std::memory_order_acquire);
  });
  return calls;
}

}  // namespace byname::detail
