#pragma once

#include <array>
#include <chrono>
#include <cstdint>

namespace byname::cli {

/// Any number of durations in fixed memory, each kept to within 1%.
class Latencies {
 public:
  void add(std::chrono::nanoseconds latency);
  std::uint64_t count() const { return count_; }
  /// The duration that this share of them did not exceed; 1 gives the longest exactly.
  std::chrono::nanoseconds percentile(double share) const;

 private:
  /// Each doubling is cut into 2^7 buckets.
  static constexpr int precision = 7;

  std::array<std::uint64_t, (64 - precision) << precision> buckets_{};
  std::uint64_t count_ = 0;
  std::uint64_t longest_ = 0;
};

}  // namespace byname::cli
