#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <span>
#include <unordered_map>

namespace byname::detail {

/// A worker that is inside a task.
struct BusyWorker {
  pid_t thread = 0;
  clockid_t cpu_clock = 0;
  /// Differs from one task to its next.
  std::uint64_t task = 0;
};

/// Judges whether more threads would serve a pool's waiting tasks sooner. They would if its workers
/// are blocked or held by long tasks, and not if those are merely short of processors.
class PoolGrowth {
 public:
  /// `base` is how many workers should be getting through short tasks.
  explicit PoolGrowth(std::size_t base) : base_(base) {}

  /// Call it once in each of the monitor's intervals in which tasks are overdue.
  std::size_t threads_to_add(std::span<const BusyWorker> workers);
  /// Tasks are no longer overdue.
  void reset() { *this = PoolGrowth(base_); }

 private:
  struct History {
    std::uint64_t task = 0;
    std::chrono::nanoseconds cpu_time{};
    std::chrono::nanoseconds cpu_time_when_task_was_seen{};
    /// Looks since its clock last moved.
    std::size_t still_looks = 0;
  };

  std::size_t judge_by_cpu_time(std::size_t held_up);

  std::size_t base_;
  std::unordered_map<pid_t, History> histories_;
  /// What short tasks have used in the looks since the last judgement by it.
  std::chrono::nanoseconds recent_cpu_time_{};
  std::size_t recent_looks_ = 0;
};

}  // namespace byname::detail
