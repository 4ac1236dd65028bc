#include "latencies.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace byname::cli {

void Latencies::add(std::chrono::nanoseconds latency) {
  const auto nanos = static_cast<std::uint64_t>(std::max<std::int64_t>(latency.count(), 0));
  const int shift = std::max(static_cast<int>(std::bit_width(nanos)) - precision - 1, 0);
  ++buckets_[(shift << precision) + (nanos >> shift)];
  ++count_;
  longest_ = std::max(longest_, nanos);
}

std::chrono::nanoseconds Latencies::percentile(double share) const {
  const auto rank = static_cast<std::uint64_t>(std::ceil(share * static_cast<double>(count_)));
  std::size_t bucket = 0;
  for (std::uint64_t seen = buckets_[0]; seen < rank;) seen += buckets_[++bucket];
  const int shift = std::max(static_cast<int>(bucket >> precision) - 1, 0);
  const std::uint64_t top = ((bucket - (shift << precision) + 1) << shift) - 1;
  return std::chrono::nanoseconds(std::min(top, longest_));
}

}  // namespace byname::cli
