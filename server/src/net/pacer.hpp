#pragma once

#include <chrono>
#include <cstdint>

namespace byname::detail {

/// Decides when an I/O thread should pause between rounds, as a network card coalesces interrupts.
///
/// Many callers who each send one small call at a time cost a wake-up, a read and a write for every
/// call. A short pause lets calls share them. It is taken only while the thread is busy, and only
/// for as long as it does not lower the rate of calls, as it would if callers were waiting on it.
class Pacer {
 public:
  using Clock = std::chrono::steady_clock;
  using CpuClock = std::chrono::nanoseconds (*)();

  static constexpr std::chrono::microseconds longest_pause{500};

  /// `cpu_time` reads this thread's CPU clock.
  explicit Pacer(CpuClock cpu_time) : cpu_time_(cpu_time) {}

  /// Call this after each round, with the count of calls opened so far. Returns the pause to take.
  Clock::duration after_round(Clock::time_point now, std::uint64_t calls_so_far);

 private:
  void end_window(Clock::time_point now);
  void begin_window(Clock::time_point now);
  void back_off(Clock::time_point now);

  CpuClock cpu_time_;
  std::uint64_t calls_ = 0;

  Clock::time_point window_began_;
  std::chrono::nanoseconds cpu_at_window_start_{};
  std::uint64_t window_calls_ = 0;
  std::uint64_t window_rounds_ = 0;

  Clock::duration pause_{};
  /// Calls a second just before the pauses began.
  double unpaced_rate_ = 0;
  int paced_windows_ = 0;
  int fruitless_pauses_ = 0;
  Clock::duration back_off_{};
  Clock::time_point next_trial_;
};

std::chrono::nanoseconds thread_cpu_time();

}  // namespace byname::detail
