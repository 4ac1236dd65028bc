#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <chrono>
#include <cstdint>

namespace byname::detail {

/// A number with one writer at a time, which any thread may read. Adding needs no locked
/// instruction.
class Counter {
 public:
  void add(std::int64_t amount = 1, std::memory_order order = std::memory_order_relaxed) {
    value_.store(get() + amount, order);
  }
  std::int64_t get(std::memory_order order = std::memory_order_relaxed) const {
    return value_.load(order);
  }

 private:
  std::atomic<std::int64_t> value_ = 0;
};

template <std::size_t size>
void add_each(std::array<std::int64_t, size>& totals, const std::array<Counter, size>& counters) {
  for (std::size_t i = 0; i < size; ++i) totals[i] += counters[i].get();
}

/// Durations in buckets that double, with one writer at a time.
struct Histogram {
  static constexpr std::size_t bucket_count = 38;

  /// Bucket `i` counts durations up to 2^i ns that fit no earlier one; the last takes the rest.
  std::array<Counter, bucket_count> buckets;
  Counter total_nanos;

  void record(std::chrono::nanoseconds duration) {
    const std::int64_t nanos = std::max<std::int64_t>(duration.count(), 1);
    const std::size_t bucket = std::bit_width(static_cast<std::uint64_t>(nanos - 1));
    buckets[std::min(bucket, bucket_count - 1)].add();
    total_nanos.add(nanos);
  }
};

/// The time since `start`, less what reading the clock itself takes.
std::chrono::nanoseconds net_time_since(std::chrono::steady_clock::time_point start);

}  // namespace byname::detail
