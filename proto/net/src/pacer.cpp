#include <algorithm>
#include <byname/net/pacer.hpp>
#include <utility>

namespace byname::detail {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr std::chrono::milliseconds shortest_window(25);
/// A thread that is less busy than this, or has fewer calls a second, answers at once.
constexpr double least_busy_share = 0.3;
constexpr double least_rate = 10'000;
/// A pause aims to gather this many calls.
constexpr double calls_per_pause = 20;
/// Until pauses have paid twice they are no longer than this, so that callers who gain nothing lose
/// little.
constexpr std::chrono::microseconds longest_trial_pause(150);
/// A smaller rise in the rate is more likely chance.
constexpr double least_gain = 1.05;
constexpr int most_confidence = 5;
constexpr int least_confidence = -7;

}  // namespace

Pacer::Clock::duration Pacer::after_round(Clock::time_point now, std::uint64_t calls_so_far) {
  const std::uint64_t calls = calls_so_far - calls_;
  calls_ = calls_so_far;
  window_calls_ += calls;
  window_rounds_ += calls > 0 ? 1 : 0;
  const Clock::duration length = now - window_began_;
  if (pause_ == Clock::duration()) {
    if (length >= shortest_window) consider_pausing(now);
    return pause_;
  }
  // The load has ended, or a few callers are waiting on the pause.
  fruitless_pauses_ = calls <= 2 ? fruitless_pauses_ + 1 : 0;
  const bool pays = rate(now) >= least_gain * unpaced_rate_;
  const int doublings = pays ? std::max(confidence_, 0) : 0;
  if (fruitless_pauses_ == 4 || length >= shortest_window * (1 << doublings)) {
    stop_pausing(now, pays);
  }
  return pause_;
}

double Pacer::rate(Clock::time_point now) const {
  return static_cast<double>(window_calls_) / Seconds(now - window_began_).count();
}

void Pacer::consider_pausing(Clock::time_point now) {
  // One window's rate may be low only because the callers stalled, or began part way through it.
  const double earlier_rate = std::exchange(last_rate_, rate(now));
  unpaced_rate_ = std::max(earlier_rate, last_rate_);
  const bool calls_come_singly = static_cast<double>(window_calls_) <
                                 static_cast<double>(window_rounds_) * calls_per_pause / 4;
  if (now >= next_trial_ && std::min(earlier_rate, last_rate_) >= least_rate && calls_come_singly &&
      cpu_time_() - cpu_at_window_start_ >= least_busy_share * (now - window_began_)) {
    const Seconds wanted(calls_per_pause / unpaced_rate_);
    const Seconds longest = confidence_ >= 2 ? longest_pause : longest_trial_pause;
    pause_ = std::chrono::duration_cast<Clock::duration>(std::min(wanted, longest));
    fruitless_pauses_ = 0;
  }
  begin_window(now);
}

void Pacer::stop_pausing(Clock::time_point now, bool paid) {
  pause_ = {};
  // Evidence against a belief halves it, so that a change of load is soon followed.
  const bool surprised = paid ? confidence_ < 0 : confidence_ > 0;
  confidence_ = surprised ? confidence_ / 2 : confidence_ + (paid ? 1 : -1);
  confidence_ = std::clamp(confidence_, least_confidence, most_confidence);
  next_trial_ = now + shortest_window * (1 << std::max(-confidence_, 0));
  begin_window(now);
}

void Pacer::begin_window(Clock::time_point now) {
  window_began_ = now;
  cpu_at_window_start_ = cpu_time_();
  window_calls_ = window_rounds_ = 0;
}

}  // namespace byname::detail
