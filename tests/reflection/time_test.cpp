#include <byname/reflection/scalars.hpp>

#include "samples.hpp"

namespace samples {

using Parts = std::optional<std::pair<std::int64_t, std::int32_t>>;

template <class T>
Parts parts_of(T time) {
  const auto parts = load_time(type_of<T>(), &time);
  return parts ? Parts({parts->seconds, parts->nanos}) : std::nullopt;
}

template <class T>
std::optional<T> time_from(std::int64_t seconds, std::int32_t nanos) {
  T time{};
  return store_time(type_of<T>(), &time, {seconds, nanos}) ? std::optional(time) : std::nullopt;
}

namespace chrono = std::chrono;
using Instant = chrono::sys_time<chrono::nanoseconds>;

TEST(Time, BeforeZeroATimestampsNanosArePositiveAndADurationsNegative) {
  EXPECT_EQ(parts_of(Instant(chrono::milliseconds(-1500))), Parts({-2, 500'000'000}));
  EXPECT_EQ(parts_of(chrono::milliseconds(-1500)), Parts({-1, -500'000'000}));
}

TEST(Time, FloatingTicksRoundToNanoseconds) {
  EXPECT_EQ(parts_of(chrono::duration<double>(0.1)), Parts({0, 100'000'000}));
  EXPECT_EQ(time_from<chrono::duration<float>>(1, 500'000'000)->count(), 1.5F);
  EXPECT_EQ(parts_of(chrono::duration<double>(std::nan(""))), std::nullopt);
}

TEST(Time, ValuesPastEitherRangeAreRefused) {
  EXPECT_EQ(parts_of(chrono::hours::max()), std::nullopt);
  EXPECT_EQ(parts_of(chrono::sys_seconds(chrono::seconds(253'402'300'800))), std::nullopt);
  EXPECT_FALSE(time_from<Instant>(253'402'300'799, 0));
  EXPECT_TRUE(time_from<chrono::sys_seconds>(253'402'300'799, 0));
  EXPECT_FALSE(time_from<chrono::duration<unsigned>>(-1, 0));
}

TEST(Time, MalformedOrTooFinePartsAreRefused) {
  EXPECT_FALSE(time_from<Instant>(1, -1));
  EXPECT_FALSE(time_from<chrono::nanoseconds>(-1, 1));
  EXPECT_FALSE(time_from<chrono::nanoseconds>(0, 1'000'000'000));
  EXPECT_FALSE(time_from<chrono::minutes>(90, 0));
  EXPECT_EQ(time_from<chrono::minutes>(-120, 0)->count(), -2);
}

}  // namespace samples
