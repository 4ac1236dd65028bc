#include "net/pacer.hpp"

#include <algorithm>
#include <ctime>

namespace byname::detail {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr std::chrono::milliseconds pacing_window(25);
/// A thread that is less busy than this answers at once.
constexpr double least_busy_share = 0.45;
/// A pause aims to gather this many calls, and is not worth taking for under half as many.
constexpr double calls_per_pause = 20;
constexpr double tolerated_rate = 0.9;
/// Then one window runs unpaced, to see whether the load has changed.
constexpr int most_paced_windows = 30;
constexpr std::chrono::seconds longest_back_off(2);

}  // namespace

Pacer::Clock::duration Pacer::after_round(Clock::time_point now, std::uint64_t calls_so_far) {
  const std::uint64_t calls = calls_so_far - calls_;
  calls_ = calls_so_far;
  window_calls_ += calls;
  window_rounds_ += calls > 0 ? 1 : 0;
  if (pause_ > Clock::duration()) {
    fruitless_pauses_ = calls <= 2 ? fruitless_pauses_ + 1 : 0;
    if (fruitless_pauses_ == 2) back_off(now);
  }
  if (now - window_began_ >= pacing_window) end_window(now);
  return pause_;
}

void Pacer::end_window(Clock::time_point now) {
  const Seconds length = now - window_began_;
  const auto calls = static_cast<double>(window_calls_);
  const double rate = calls / length.count();
  if (pause_ > Clock::duration()) {
    if (rate < tolerated_rate * unpaced_rate_) return back_off(now);
    back_off_ /= 2;
    if (++paced_windows_ == most_paced_windows) pause_ = {};
  } else if (now >= next_trial_ && rate * Seconds(longest_pause).count() >= calls_per_pause / 2 &&
             calls / static_cast<double>(window_rounds_) < calls_per_pause / 4 &&
             (cpu_time_() - cpu_at_window_start_) / length >= least_busy_share) {
    const Seconds wanted(calls_per_pause / rate);
    pause_ = std::chrono::duration_cast<Clock::duration>(std::min<Seconds>(wanted, longest_pause));
    unpaced_rate_ = rate;
    paced_windows_ = fruitless_pauses_ = 0;
  }
  begin_window(now);
}

void Pacer::begin_window(Clock::time_point now) {
  window_began_ = now;
  cpu_at_window_start_ = cpu_time_();
  window_calls_ = window_rounds_ = 0;
}

void Pacer::back_off(Clock::time_point now) {
  pause_ = {};
  back_off_ = std::clamp<Clock::duration>(2 * back_off_, pacing_window, longest_back_off);
  next_trial_ = now + back_off_;
  begin_window(now);
}

std::chrono::nanoseconds thread_cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace byname::detail
