#pragma once

#include <byname/net/sleep_meter.hpp>

namespace byname::detail {

/// Decides whether a thread that waits for its peer should poll before it sleeps.
///
/// Going to sleep and being woken costs more than a small call. So a thread polls, for no longer
/// than sleeping would cost, while its waits have lately been that short. Two ends that both sleep
/// never see a short wait. So under steady calls each end sometimes polls for longer, which is a
/// probe, and often polls once, to notice that the other end is probing.
class Poller {
 public:
  using Clock = std::chrono::steady_clock;

  static constexpr std::chrono::microseconds probe_length{100};

  explicit Poller(CpuClock cpu_time = &thread_cpu_time) : meter_(cpu_time) {}

  /// Calls `ready(now)` until it is true or polling should end, and in that case calls `sleep()`.
  template <class Ready, class Sleep>
  void wait(Ready ready, Sleep sleep) {
    const Clock::time_point began = Clock::now();
    const Clock::time_point limit = began + time_to_poll();
    for (Clock::time_point now = began; now < limit; now = Clock::now()) {
      if (ready(now)) return waited(began, now);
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

  SleepMeter meter_;
  /// It polls while this is positive.
  int credit_ = 0;
  // These count only the waits between steady calls.
  int since_trial_ = 0;
  int left_in_probe_ = 0;
  int until_probe_ = fewest_between_probes;
  int between_probes_ = fewest_between_probes;
};

}  // namespace byname::detail
