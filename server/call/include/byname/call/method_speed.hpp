#pragma once

#include <algorithm>
#include <chrono>

namespace byname::detail {

/// Work that takes longer than this may not borrow a lane's thread.
inline constexpr std::chrono::microseconds longest_quick_call{100};

/// Slow work stays off the lane's thread for a thousand times as long as it took. So work that is
/// only sometimes slow holds the lane for 0.1% of the time at most.
class TimeOffLane {
 public:
  bool is_over(std::chrono::steady_clock::time_point now) const { return now >= end_; }
  void note_slow(std::chrono::nanoseconds time, std::chrono::steady_clock::time_point now) {
    constexpr std::chrono::nanoseconds longest_counted = std::chrono::hours(1);
    end_ = std::max(end_, now + 1000 * std::min(time, longest_counted));
  }

 private:
  std::chrono::steady_clock::time_point end_;
};

/// What a lane has seen of how long one method takes, which decides where it runs.
class MethodSpeed {
 public:
  /// Whether its last timed call was long, or none has been timed yet.
  bool slow() const { return slow_; }
  /// Whether it may borrow the lane's thread.
  bool quick(std::chrono::steady_clock::time_point now) const {
    return !slow_ && time_off_.is_over(now);
  }
  void assume_slow() { slow_ = true; }
  void took(std::chrono::nanoseconds time, std::chrono::steady_clock::time_point now) {
    last_time_ = time;
    slow_ = time > longest_quick_call;
    if (slow_) time_off_.note_slow(time, now);
  }
  std::chrono::nanoseconds last_time() const { return last_time_; }

 private:
  bool slow_ = true;
  std::chrono::nanoseconds last_time_{};
  TimeOffLane time_off_;
};

}  // namespace byname::detail
