#include "pool_growth.hpp"

#include <fmt/format.h>

#include <byname/execution/files.hpp>
#include <byname/execution/monitor.hpp>
#include <byname/execution/threads.hpp>
#include <optional>
#include <utility>
#include <vector>

namespace byname::detail {
namespace {

/// A task that has computed for this long holds its worker as surely as a blocked one.
constexpr std::chrono::milliseconds long_task(50);
/// A worker that has had no processor for this many looks is blocked; the kernel need not be asked.
constexpr std::size_t surely_blocked_looks = 50;
/// A runnable thread may get no processor for some milliseconds, so CPU time tells only over these.
constexpr std::size_t looks_to_judge_cpu_time = 10;

/// Whether the thread is running or ready to; nothing if the kernel will not say.
std::optional<bool> is_runnable(pid_t thread) {
  const auto stat = read_file(fmt::format("/proc/self/task/{}/stat", thread));
  if (!stat || stat->empty()) return std::nullopt;
  return stat->compare(stat->rfind(')') + 1, 2, " R") == 0;
}

/// Half as many again as are held up, so that many blocked calls are all served soon.
std::size_t growth_step(std::size_t held_up) { return held_up / 2 + 1; }

}  // namespace

std::size_t PoolGrowth::threads_to_add(std::span<const BusyWorker> workers) {
  std::vector<pid_t> in_short_tasks;
  std::size_t computing = 0;
  for (const BusyWorker& worker : workers) {
    const std::chrono::nanoseconds now = read_cpu_clock(worker.cpu_clock);
    History& history =
        histories_.try_emplace(worker.thread, History{worker.task, now, now}).first->second;
    if (std::exchange(history.task, worker.task) != worker.task) {
      history.cpu_time_when_task_was_seen = now;
    }
    const std::chrono::nanoseconds used = now - std::exchange(history.cpu_time, now);
    history.still_looks = used.count() > 0 ? 0 : history.still_looks + 1;
    if (history.still_looks < surely_blocked_looks &&
        now - history.cpu_time_when_task_was_seen < long_task) {
      in_short_tasks.push_back(worker.thread);
      recent_cpu_time_ += used;
      if (used * 10 > monitor_interval) ++computing;
    }
  }
  ++recent_looks_;

  std::size_t useful = 0;
  for (const pid_t thread : in_short_tasks) {
    const std::optional<bool> runnable = is_runnable(thread);
    if (!runnable) return judge_by_cpu_time(workers.size() - computing);
    if (*runnable && ++useful >= base_) return 0;
  }
  return growth_step(workers.size() - useful);
}

/// The workers' sum is judged, because more threads would lower each one's share of a processor.
std::size_t PoolGrowth::judge_by_cpu_time(std::size_t held_up) {
  if (recent_looks_ < looks_to_judge_cpu_time) return 0;
  const auto span = monitor_interval * std::exchange(recent_looks_, 0);
  const bool mostly_waiting = std::exchange(recent_cpu_time_, {}) < span / 2;
  return mostly_waiting ? growth_step(held_up) : 0;
}

}  // namespace byname::detail
