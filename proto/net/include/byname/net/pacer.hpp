#pragma once

#include <byname/net/sleep_meter.hpp>
#include <chrono>
#include <cstdint>

namespace byname::detail {

/// Decides when an I/O thread should pause between rounds, as a network card coalesces interrupts.
///
/// Many callers who each send one small call at a time cost both ends a wake-up, a read and a write
/// for every call. A short pause lets calls share them. A busy thread tries it now and then, and
/// keeps it only while it raises the rate of calls: callers were then waiting in a queue of their
/// own, which the pause shortens. Otherwise it would only delay them.
class Pacer {
 public:
  using Clock = std::chrono::steady_clock;

  static constexpr std::chrono::microseconds longest_pause{500};

  /// `cpu_time` reads this thread's CPU clock.
  explicit Pacer(CpuClock cpu_time) : cpu_time_(cpu_time) {}

  /// Call this after each round, with the count of calls opened so far. Returns the pause to take.
  Clock::duration after_round(Clock::time_point now, std::uint64_t calls_so_far);

 private:
  /// Of the window so far, in calls a second.
  double rate(Clock::time_point now) const;
  void consider_pausing(Clock::time_point now);
  void stop_pausing(Clock::time_point now, bool paid);
  void begin_window(Clock::time_point now);

  CpuClock cpu_time_;
  std::uint64_t calls_ = 0;

  /// A window is paced, or not, throughout.
  Clock::time_point window_began_;
  std::chrono::nanoseconds cpu_at_window_start_{};
  std::uint64_t window_calls_ = 0;
  std::uint64_t window_rounds_ = 0;

  Clock::duration pause_{};
  /// Of the last window that had no pauses, and the higher of the last two.
  double last_rate_ = 0;
  double unpaced_rate_ = 0;
  int fruitless_pauses_ = 0;
  /// Each step above 0 doubles a paced window that pays, and each below 0 the wait for the next
  /// one.
  int confidence_ = 0;
  Clock::time_point next_trial_;
};

}  // namespace byname::detail
