#include <algorithm>
#include <byname/net/poller.hpp>

namespace byname::detail {
namespace {

/// Calls are steady while the waits between them are shorter than this.
constexpr std::chrono::microseconds longest_steady_wait(300);
/// A wait that polling ends earns one, so polling lasts only while four waits in five are short.
constexpr int cost_of_failure = 4;
constexpr int most_credit = 16;
constexpr int waits_per_trial = 32;
/// Enough to meet one of the other end's trials.
constexpr int waits_per_probe = waits_per_trial + 8;
constexpr int most_between_probes = 16'384;

}  // namespace

Poller::Clock::duration Poller::time_to_poll() const {
  if (left_in_probe_ > 0) return probe_length;
  return credit_ > 0 || since_trial_ >= waits_per_trial ? meter_.cost() : Clock::duration();
}

void Poller::waited(Clock::time_point began, Clock::time_point ended) {
  using enum SleepMeter::Wait;
  const Clock::duration length = ended - began;
  const Clock::duration allowed = time_to_poll();
  const bool has_polled = allowed > Clock::duration();
  meter_.after_wait(!has_polled         ? slept
                    : length <= allowed ? polled
                                        : polled_and_slept,
                    began, ended);
  const bool paid = has_polled && length <= meter_.cost();
  if (has_polled) {
    credit_ = std::clamp(credit_ + (paid ? 1 : -cost_of_failure), 0, most_credit);
    since_trial_ = 0;
  }
  left_in_probe_ = length < probe_length ? std::max(left_in_probe_ - 1, 0) : 0;
  if (credit_ == most_credit) {
    between_probes_ = fewest_between_probes;
    until_probe_ = std::min(until_probe_, fewest_between_probes);
  }
  const bool steady = length < longest_steady_wait;
  if (steady) {
    ++since_trial_;
    until_probe_ = std::max(until_probe_ - 1, 0);
  }
  // After one late call both ends may have slept, so a probe also carries them over that.
  if (!paid && until_probe_ == 0 && (steady || credit_ > 0)) {
    left_in_probe_ = waits_per_probe;
    until_probe_ = between_probes_;
    between_probes_ = std::min(4 * between_probes_, most_between_probes);
  }
}

}  // namespace byname::detail
