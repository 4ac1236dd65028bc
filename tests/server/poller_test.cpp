#include <gtest/gtest.h>

#include <byname/net/poller.hpp>
#include <random>

namespace byname::detail {
namespace {

using namespace std::chrono_literals;
using Duration = Poller::Clock::duration;

constexpr int calls = 100'000;

/// The mean time that is spent polling in a wait.
Duration polling_per_wait(const std::function<Duration()>& next_wait) {
  Poller poller;
  Duration polled{};
  for (int call = 0; call < calls; ++call) {
    const Duration wait = next_wait();
    polled += std::min(wait, poller.time_to_poll());
    poller.waited(wait);
  }
  return polled / calls;
}

/// Two ends call each other in turn. An end that has slept answers late.
class Exchange {
 public:
  /// Returns whether both ends polled until their answers came.
  bool call(Duration delay = {}) {
    const bool server_was_awake = wait(server_, delay);
    return wait(client_, {}) && server_was_awake;
  }

  double share_awake(int calls_between_delays) {
    int awake = 0;
    for (int made = 1; made <= calls; ++made) {
      awake += call(made % calls_between_delays == 0 ? 1ms : 0ms) ? 1 : 0;
    }
    return static_cast<double>(awake) / calls;
  }

  Poller& server() { return server_; }

 private:
  bool wait(Poller& end, Duration delay) {
    constexpr Duration work = 8us;
    constexpr Duration waking = 25us;
    const Duration until_answer = delay + work + (other_slept_ ? waking : 0us);
    other_slept_ = until_answer > end.time_to_poll();
    end.waited(until_answer + (other_slept_ ? waking : 0us));
    return !other_slept_;
  }

  Poller server_;
  Poller client_;
  bool other_slept_ = true;
};

TEST(Poller, TwoSleepingEndsComeToPollWhateverTheirPast) {
  for (int earlier_calls = 0; earlier_calls < 5000; earlier_calls += 397) {
    Exchange exchange;
    for (int call = 0; call < earlier_calls; ++call) exchange.server().waited(150us);
    EXPECT_GT(exchange.share_awake(calls), 0.99) << earlier_calls;
  }
}

TEST(Poller, BothEndsPollAgainAfterALateCall) { EXPECT_GT(Exchange().share_awake(200), 0.95); }

TEST(Poller, NeverPollsForOccasionalCalls) {
  EXPECT_EQ(polling_per_wait([] { return 1ms; }), 0ns);
}

TEST(Poller, StopsPollingWhenCallsBecomeRare) {
  Exchange exchange;
  ASSERT_GT(exchange.share_awake(calls + 1), 0.99);
  for (int call = 0; call < 5; ++call) exchange.server().waited(1s);
  EXPECT_EQ(exchange.server().time_to_poll(), 0ns);
}

TEST(Poller, SpendsLittleOnAPeerThatIsNeverQuickEnough) {
  for (const Duration wait : {30us, 90us, 250us}) {
    EXPECT_LT(polling_per_wait([wait] { return wait; }), 1us);
  }
}

TEST(Poller, SpendsLittleOnCallsThatComeAtRandom) {
  std::mt19937 random(1);
  std::exponential_distribution<double> gap(1 / 100e3);
  EXPECT_LT(polling_per_wait([&] { return Duration(std::lround(gap(random))); }), 1us);
}

}  // namespace
}  // namespace byname::detail
