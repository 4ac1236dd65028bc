#pragma once

#include <byname/net/sleep_meter.hpp>

namespace byname::detail {

/// Decides whether a thread that waits for its peer should poll before it sleeps.
///
/// Going to sleep and being woken costs more than a small call. So a thread polls while its waits
/// have lately cost less than sleeping would, and spends part of what that has saved on riding out
/// a late answer. Two ends that both sleep never see a short wait. So under steady calls each end
/// sometimes polls for longer, which is a probe, and often polls once, which is a trial, to notice
/// that the other end is probing.
class Poller {
 public:
  using Clock = std::chrono::steady_clock;

  static constexpr std::chrono::microseconds probe_length{100};

  /// A caller's sleep also holds up the caller's own program, and costs the server a wake-up and a
  /// longer wait. So it counts for half as much again.
  enum class Side : std::uint8_t { server, caller };

  explicit Poller(Side side, CpuClock cpu_time = &thread_cpu_time)
      : side_(side), meter_(cpu_time) {}

  /// Calls `ready(now)` until it is true or polling should end, and in that case calls `sleep()`.
  template <class Ready, class Sleep>
  void wait(Ready ready, Sleep sleep) {
    const Clock::time_point began = Clock::now();
    const Clock::time_point limit = began + time_to_poll();
    for (Clock::time_point now = began; now < limit; now = Clock::now()) {
      if (!ready(now)) continue;
      // What was there already says nothing for polling. On one core, that is all that it finds.
      if (now != began) waited(began, now);
      return;
    }
    sleep();
    waited(began, Clock::now());
  }

  /// For the next wait. Zero means to sleep at once.
  Clock::duration time_to_poll() const;
  /// Says how long that wait took, polling and sleeping together.
  void waited(Clock::time_point began, Clock::time_point ended);

 private:
  static constexpr int fewest_between_probes = 64;
  /// The meter needs some rounds that sleep, and the first few are slow for other reasons.
  static constexpr int waits_to_settle = 64;

  Clock::duration cost_of_sleep() const {
    return side_ == Side::caller ? meter_.cost() * 3 / 2 : meter_.cost();
  }

  Side side_;
  SleepMeter meter_;
  /// The time that polling has lately saved. It polls while this is positive.
  Clock::duration savings_{};
  // These count only the waits between steady calls.
  int since_trial_ = -waits_to_settle;
  int left_in_probe_ = 0;
  int until_probe_ = waits_to_settle + fewest_between_probes;
  int between_probes_ = fewest_between_probes;
};

}  // namespace byname::detail
