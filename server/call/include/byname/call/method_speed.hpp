#pragma once

#include <algorithm>
#include <chrono>

namespace byname::detail {

/// What a lane has seen of how long one method takes, which decides where it runs.
class MethodSpeed {
 public:
  /// Whether its last timed call was long, or none has been timed yet.
  bool slow() const { return slow_; }
  /// Whether it may borrow the lane's thread. A long call costs it a thousand times as long off the
  /// lane, so a method that is only sometimes slow holds the lane for 0.1% of the time at most.
  bool quick(std::chrono::steady_clock::time_point now) const {
    return !slow_ && now >= quick_from_;
  }
  void assume_slow() { slow_ = true; }
  void took(std::chrono::nanoseconds time, std::chrono::steady_clock::time_point now) {
    last_time_ = time;
    slow_ = time > longest_quick_call;
    if (!slow_) return;
    quick_from_ = std::max(quick_from_, now + 1000 * std::min(time, longest_counted));
  }
  std::chrono::nanoseconds last_time() const { return last_time_; }

 private:
  static constexpr std::chrono::microseconds longest_quick_call{100};
  static constexpr std::chrono::nanoseconds longest_counted = std::chrono::hours(1);

  bool slow_ = true;
  std::chrono::nanoseconds last_time_{};
  std::chrono::steady_clock::time_point quick_from_;
};

}  // namespace byname::detail
