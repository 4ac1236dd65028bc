#include <byname/memory/counters.hpp>

namespace byname::detail {
namespace {

using std::chrono::nanoseconds;
using std::chrono::steady_clock;

nanoseconds median_clock_cost() {
  std::array<nanoseconds, 101> samples{};
  for (nanoseconds& sample : samples) {
    const auto start = steady_clock::now();
    sample = steady_clock::now() - start;
  }
  std::ranges::sort(samples);
  return samples[samples.size() / 2];
}

}  // namespace

nanoseconds net_time_since(steady_clock::time_point start) {
  const nanoseconds elapsed = steady_clock::now() - start;
  static const nanoseconds clock_cost = median_clock_cost();
  return elapsed - clock_cost;
}

}  // namespace byname::detail
