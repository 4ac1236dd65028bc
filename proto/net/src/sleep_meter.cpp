#include <algorithm>
#include <byname/execution/threads.hpp>
#include <byname/net/sleep_meter.hpp>

namespace byname::detail {
namespace {

/// Reading the CPU clock is a system call, so few rounds are timed.
constexpr int sleeps_per_sample = 8;
constexpr std::size_t fewest_samples = 5;
/// After so many, the work may be of another kind than in the rounds that slept.
constexpr std::uint64_t comparable_polls = 64;
constexpr std::uint64_t later_polls_per_sample = 32;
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
  if (last_wait_ == Wait::polled && began >= last_wait_ended_) time_work(began - last_wait_ended_);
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
    polls_since_sample_ = 0;
  }
}

void SleepMeter::time_work(Clock::duration length) {
  const bool is_comparable = ++polls_since_sample_ <= comparable_polls;
  if (!is_comparable && polls_since_sample_ % later_polls_per_sample != 0) return;
  work_.add(length);
  const std::optional<Clock::duration> work = work_.median();
  const std::optional<Clock::duration> round = work ? sleeping_rounds_.median() : std::nullopt;
  if (!round || *round > longest_telling_round) return;
  // Where the two are about even, the quicker answer decides.
  const Clock::duration margin = *round / 8;
  const auto cost = std::clamp<Clock::duration>(*round + margin - *work, least_cost, most_cost);
  if (is_comparable) measured_cost_ = cost;
  // If the work has grown since, it may be by waking a peer that has stopped polling.
  cost_ = std::clamp(cost, measured_cost_ / 2, measured_cost_);
}

std::chrono::nanoseconds thread_cpu_time() { return read_cpu_clock(CLOCK_THREAD_CPUTIME_ID); }

}  // namespace byname::detail
