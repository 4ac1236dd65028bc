#include "net/pacer.hpp"

#include <gtest/gtest.h>

namespace byname::detail {
namespace {

using namespace std::chrono_literals;

std::chrono::nanoseconds simulated_cpu;

/// Three simulated seconds of calls that come `gap` apart from `callers` who each wait for their
/// answer. Returns the share of calls that were delayed by a pause.
double paced_share(std::chrono::nanoseconds gap, std::chrono::nanoseconds cost,
                   std::int64_t callers) {
  simulated_cpu = {};
  Pacer pacer([] { return simulated_cpu; });
  std::int64_t calls = 0;
  std::int64_t paced = 0;
  for (Pacer::Clock::time_point now; now.time_since_epoch() < 3s;) {
    const auto pause = pacer.after_round(now, calls);
    EXPECT_LE(pause, Pacer::longest_pause);
    const std::int64_t arrived = std::clamp<std::int64_t>(pause / gap, 1, callers);
    paced += pause > 0ns ? arrived : 0;
    calls += arrived;
    now += std::max<std::chrono::nanoseconds>(pause, gap);
    simulated_cpu += cost;
  }
  return static_cast<double>(paced) / static_cast<double>(calls);
}

TEST(Pacer, GathersCallsWhenBusyAndCallersAreMany) { EXPECT_GT(paced_share(25us, 12us, 256), 0.9); }

TEST(Pacer, NeverPausesALightlyLoadedThread) {
  EXPECT_EQ(paced_share(250us, 12us, 256), 0);
  EXPECT_EQ(paced_share(30us, 12us, 256), 0);
}

TEST(Pacer, NeverPausesForFewHeavyCalls) { EXPECT_EQ(paced_share(1ms, 900us, 256), 0); }

TEST(Pacer, GivesUpWhenCallersAreWaitingOnThePause) {
  EXPECT_LT(paced_share(25us, 12us, 1), 0.001);
  EXPECT_LT(paced_share(25us, 12us, 8), 0.03);
}

}  // namespace
}  // namespace byname::detail
