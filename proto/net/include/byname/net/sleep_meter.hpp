#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <thread>

namespace byname::detail {

using CpuClock = std::chrono::nanoseconds (*)();
std::chrono::nanoseconds thread_cpu_time();

/// Measures what sleeping costs a thread that waits and works in turn.
///
/// Little of that is spent in the system call: more goes on waking the peer, and on caches that
/// have gone cold. So it compares whole rounds. The cost is the processor time of a round that
/// sleeps, less the time that the work takes soon afterwards in rounds that poll.
class SleepMeter {
 public:
  using Clock = std::chrono::steady_clock;
  enum class Wait : std::uint8_t { polled, slept, polled_and_slept };

  /// What it says until it has seen both kinds of round, and the bounds of what it says then.
  static constexpr std::chrono::microseconds first_guess{16};
  static constexpr std::chrono::microseconds least_cost{4};
  static constexpr std::chrono::microseconds most_cost{64};

  /// `cpu_time` reads the calling thread's CPU clock.
  explicit SleepMeter(CpuClock cpu_time) : cpu_time_(cpu_time) {}

  Clock::duration cost() const { return cost_; }
  void after_wait(Wait wait, Clock::time_point began, Clock::time_point ended);

 private:
  /// The latest few of some lengths of time.
  template <std::size_t kept>
  class Samples {
   public:
    void add(Clock::duration length) { lengths_[count_++ % kept] = length; }
    void clear() { count_ = 0; }
    /// Nothing while there are too few.
    std::optional<Clock::duration> median() const;

   private:
    std::array<Clock::duration, kept> lengths_{};
    std::size_t count_ = 0;
  };

  void time_sleeping_round();
  void time_work(Clock::duration length);

  CpuClock cpu_time_;
  Clock::duration cost_ = first_guess;
  Clock::duration measured_cost_ = first_guess;
  Wait last_wait_ = Wait::polled_and_slept;
  Clock::time_point last_wait_ended_;

  Samples<15> sleeping_rounds_;
  int sleeps_in_a_row_ = 0;
  /// Of the round that is being timed. Threads may take turns with one meter.
  std::chrono::nanoseconds cpu_at_start_{};
  std::thread::id timed_thread_;

  Samples<5> work_;
  std::uint64_t polls_since_sample_ = 0;
};

}  // namespace byname::detail
