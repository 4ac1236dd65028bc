#include <algorithm>
#include <byname/net/poller.hpp>

namespace byname::detail {
namespace {

/// Calls are steady while the waits between them are shorter than this.
constexpr std::chrono::microseconds longest_steady_wait(300);
/// In costs of sleeping. It is enough for four waits in vain.
constexpr int most_saved = 8;
constexpr int waits_per_trial = 32;
/// Enough to meet one of the other end's trials.
constexpr int waits_per_probe = waits_per_trial + 8;
constexpr int most_between_probes = 16'384;

}  // namespace

Poller::Clock::duration Poller::time_to_poll() const {
  if (left_in_probe_ > 0) return probe_length;
  const Clock::duration cost = cost_of_sleep();
  if (savings_ > Clock::duration()) return cost + savings_ / 4;
  return since_trial_ >= waits_per_trial ? cost + cost / 2 : Clock::duration();
}

void Poller::waited(Clock::time_point began, Clock::time_point ended) {
  using enum SleepMeter::Wait;
  const Clock::duration length = ended - began;
  const Clock::duration allowed = time_to_poll();
  const auto wait = allowed == Clock::duration() ? slept
                    : length <= allowed          ? polled
                                                 : polled_and_slept;
  meter_.after_wait(wait, began, ended);
  const Clock::duration cost = cost_of_sleep();
  if (wait != slept) {
    // A trial that is answered gets a loan: the cost is too low until both ends have polled a
    // while.
    if (wait == polled && left_in_probe_ == 0 && savings_ == Clock::duration()) savings_ = cost;
    savings_ += wait == polled ? cost - length : -allowed;
    savings_ = std::clamp(savings_, Clock::duration(), most_saved * cost);
    since_trial_ = 0;
  }
  left_in_probe_ = length < probe_length ? std::max(left_in_probe_ - 1, 0) : 0;
  if (savings_ == most_saved * cost) {
    between_probes_ = fewest_between_probes;
    until_probe_ = std::min(until_probe_, fewest_between_probes);
  }
  const bool steady = length < longest_steady_wait;
  if (steady) {
    ++since_trial_;
    until_probe_ = std::max(until_probe_ - 1, 0);
  }
  // After one late call both ends may have slept, so a probe also carries them over that.
  if (wait != polled && until_probe_ == 0 && (steady || savings_ > Clock::duration())) {
    left_in_probe_ = waits_per_probe;
    until_probe_ = between_probes_;
    between_probes_ = std::min(4 * between_probes_, most_between_probes);
  }
}

}  // namespace byname::detail
