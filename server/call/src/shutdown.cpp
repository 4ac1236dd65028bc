#include <byname/call/objects/object_table.hpp>
#include <byname/call/shutdown.hpp>
#include <byname/execution/turn_queue.hpp>
#include <byname/memory/thread_state.hpp>

namespace byname::detail {

Shutdown::~Shutdown() {
  if (drained_.valid()) drained_.wait();
  // Every call has been cancelled, but a coroutine has still to unwind.
  while (calls_in_flight() > 0) {
    take_over_from_loops(false);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

void Shutdown::take_over_from_loops(bool only_abandoned) const {
  run_tasks_left_on_loops([this, only_abandoned](const Task& task) {
    return task.workers == pipeline_.workers().get() && (!only_abandoned || task.abandoned());
  });
}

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
  if (thread_state().serves_io || pipeline_.workers()->has_task_here()) return false;
  std::shared_future(drained_).wait();
  return calls_in_flight() == 0 &&
         pipeline_.objects().close(
             Clock::now() + std::max<Clock::duration>(pipeline_.options().grace, unwinding_time));
}

bool Shutdown::quiet_by(Clock::time_point end, const std::function<bool()>& busy) const {
  while ((busy && busy()) || calls_in_flight() > 0) {
    if (Clock::now() >= end) return false;
    take_over_from_loops(true);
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
