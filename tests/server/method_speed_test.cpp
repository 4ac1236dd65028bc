#include <gtest/gtest.h>

#include <byname/call/method_speed.hpp>
#include <random>

namespace byname::detail {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::steady_clock::time_point long_after_boot(24h);

TEST(MethodSpeed, IsSlowUntilACallHasShownOtherwise) {
  MethodSpeed speed;
  EXPECT_FALSE(speed.quick(long_after_boot));
  speed.took(5us, long_after_boot);
  EXPECT_TRUE(speed.quick(long_after_boot));
}

TEST(MethodSpeed, StaysOffTheLaneForAThousandTimesALongCall) {
  MethodSpeed speed;
  speed.took(50ms, long_after_boot);
  speed.took(5us, long_after_boot);
  EXPECT_FALSE(speed.quick(long_after_boot + 49s));
  EXPECT_TRUE(speed.quick(long_after_boot + 50s));
}

TEST(MethodSpeed, LongCallsHoldTheLaneForAThousandthOfTheTime) {
  MethodSpeed speed;
  std::mt19937 random(1);
  std::chrono::microseconds held{};
  for (auto now = long_after_boot; now < long_after_boot + 1000s; now += 10ms) {
    const std::chrono::microseconds time(random() % 10 == 0 ? 200 + random() % 3000 : 5);
    if (speed.quick(now) && time > 5us) held += time;
    if (speed.quick(now) || time == 5us) speed.took(time, now);
  }
  EXPECT_GT(held, 900ms);
  EXPECT_LT(held, 1010ms);
}

}  // namespace
}  // namespace byname::detail
