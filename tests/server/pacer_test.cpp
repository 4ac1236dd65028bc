#include <gtest/gtest.h>

#include <byname/net/pacer.hpp>
#include <random>

namespace byname::detail {
namespace {

using namespace std::chrono_literals;

std::chrono::nanoseconds simulated_cpu;

struct Traffic {
  /// The mean time between calls, with no pauses and with them.
  std::chrono::nanoseconds gap;
  std::chrono::nanoseconds paced_gap = gap;
  std::chrono::nanoseconds cost = 12us;
  /// Each waits for its answer.
  int callers = 256;
};

/// The share of the last traffic's calls that a pause delayed. Each lasts 20 simulated seconds.
double paced_share(std::initializer_list<Traffic> phases) {
  simulated_cpu = {};
  Pacer pacer([] { return simulated_cpu; });
  std::mt19937 random(1);
  Pacer::Clock::time_point now;
  std::int64_t calls = 0;
  double share = 0;
  for (const Traffic& traffic : phases) {
    const std::int64_t calls_before = calls;
    std::int64_t paced = 0;
    for (const auto end = now + 20s; now < end; simulated_cpu += traffic.cost) {
      const auto pause = pacer.after_round(now, calls);
      if (pause > Pacer::longest_pause) ADD_FAILURE() << "a pause was too long";
      if (pause == 0ns) {
        now += traffic.gap * (random() % 201) / 100;
        ++calls;
        continue;
      }
      std::poisson_distribution<int> arrivals(1.0 * pause / traffic.paced_gap);
      const int arrived = std::min(arrivals(random), traffic.callers);
      paced += arrived;
      calls += arrived;
      now += pause;
    }
    share = static_cast<double>(paced) / static_cast<double>(calls - calls_before);
  }
  return share;
}

constexpr Traffic saturated_callers{35us, 29us};
constexpr Traffic steady_callers{35us};

TEST(Pacer, GathersCallsWhenThatLetsCallersSendMore) {
  EXPECT_GT(paced_share({saturated_callers}), 0.9);
}

TEST(Pacer, OnlyTriesNowAndThenWhenCallersKeepUp) {
  EXPECT_LT(paced_share({steady_callers}), 0.03);
}

TEST(Pacer, FollowsAChangeOfLoad) {
  EXPECT_GT(paced_share({steady_callers, saturated_callers}), 0.75);
  EXPECT_LT(paced_share({saturated_callers, steady_callers}), 0.15);
}

TEST(Pacer, TakesNoLoadThatBeginsWithinAWindowForAGain) {
  simulated_cpu = {};
  Pacer pacer([] { return simulated_cpu; });
  std::int64_t calls = 0;
  Pacer::Clock::time_point now(1s);
  pacer.after_round(now, calls);
  for (now += 8ms; now.time_since_epoch() < 1045ms; now += 35us, simulated_cpu += 30us) {
    ASSERT_EQ(pacer.after_round(now, ++calls), 0ns);
  }
}

TEST(Pacer, NeverPausesALightlyLoadedThread) {
  EXPECT_EQ(paced_share({{250us, 200us}}), 0);
  EXPECT_EQ(paced_share({{50us, 40us}}), 0);
}

TEST(Pacer, NeverPausesForFewHeavyCalls) { EXPECT_EQ(paced_share({{1ms, 800us, 900us}}), 0); }

TEST(Pacer, GivesUpWhenCallersAreWaitingOnThePause) {
  EXPECT_LT(paced_share({{.gap = 25us, .callers = 1}}), 0.001);
  EXPECT_LT(paced_share({{.gap = 25us, .callers = 8}}), 0.02);
}

}  // namespace
}  // namespace byname::detail
