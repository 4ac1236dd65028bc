#include <algorithm>
#include <byname/net/sleep_meter.hpp>
#include <ctime>

namespace byname::detail {
namespace {

/// Reading the CPU clock is a system call, so few rounds are timed.
constexpr int sleeps_per_sample = 8;
constexpr std::size_t fewest_samples = 3;
constexpr int work_timed_after_sleeping = 64;
/// In longer rounds the work varies by more than a sleep costs.
constexpr std::chrono::microseconds longest_telling_round(150);

}  // namespace

template <std::size_t kept>
std::optional<SleepMeter::Clock::duration> SleepMeter::Samples<kept>::median() const {
  if (count_ < fewest_samples) return std::nullopt;
  std::array sorted = lengths_;
  const std::size_t size = std::min(count_, kept);
  std::nth_element(sorted.begin(), sorted.begin() + size / 2, sorted.begin() + size);
  return sorted[size / 2];
}

void SleepMeter::after_wait(Wait wait, Clock::time_point began, Clock::time_point ended) {
  if (last_wait_ == Wait::polled && work_left_to_time_ > 0 && began >= last_wait_ended_) {
    --work_left_to_time_;
    work_.add(began - last_wait_ended_);
    estimate();
  }
  last_wait_ = wait;
  last_wait_ended_ = ended;
  if (wait == Wait::slept) return time_sleeping_round();
  sleeps_in_a_row_ = 0;
}

void SleepMeter::time_sleeping_round() {
  sleeps_in_a_row_ = (sleeps_in_a_row_ + 1) % sleeps_per_sample;
  if (sleeps_in_a_row_ == sleeps_per_sample - 1) {
    timed_thread_ = std::this_thread::get_id();
    cpu_at_start_ = cpu_time_();
  } else if (sleeps_in_a_row_ == 0 && timed_thread_ == std::this_thread::get_id()) {
    sleeping_rounds_.add(cpu_time_() - cpu_at_start_);
    work_.clear();
    work_left_to_time_ = work_timed_after_sleeping;
  }
}

void SleepMeter::estimate() {
  const std::optional<Clock::duration> work = work_.median();
  const std::optional<Clock::duration> round = work ? sleeping_rounds_.median() : std::nullopt;
  if (!round || *round > longest_telling_round) return;
  // The work may still include waking a peer, which will poll too if this end goes on. Without a
  // margin for that, neither would be the first.
  const Clock::duration margin = *round / 8;
  cost_ = std::clamp<Clock::duration>(*round + margin - *work, least_cost, most_cost);
}

std::chrono::nanoseconds thread_cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace byname::detail
