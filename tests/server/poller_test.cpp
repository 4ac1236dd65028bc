#include <gtest/gtest.h>

#include <byname/net/poller.hpp>
#include <random>

namespace byname::detail {
namespace {

using namespace std::chrono_literals;
using Duration = Poller::Clock::duration;

constexpr int calls = 100'000;

/// What things take on a made-up machine.
struct Costs {
  Duration work = 8us;
  /// Processor time, for a thread that has slept.
  Duration sleeping = 12us;
  /// Processor time, for the thread that wakes it.
  Duration waking = 5us;
  /// From then until the sleeper runs.
  Duration delay = 13us;
};

/// A thread that works and waits in turn, on made-up clocks.
class End {
 public:
  explicit End(Costs costs = {}) : costs_(costs) {}

  /// Returns whether it slept.
  bool round(Duration until_answer, bool wakes_peer = false) {
    const Duration work = costs_.work + (wakes_peer ? costs_.waking : 0us);
    const Duration polling = std::min(until_answer, poller_.time_to_poll());
    const bool sleeps = polling < until_answer;
    const auto began = now_ + work;
    now_ = began + until_answer + (sleeps ? costs_.delay + costs_.sleeping : 0us);
    polled_ += polling;
    shown_cpu_time = cpu_time_ += work + polling + (sleeps ? costs_.sleeping : 0us);
    poller_.waited(began, now_);
    return sleeps;
  }

  const Poller& poller() const { return poller_; }
  Duration polled() const { return polled_; }
  Duration cpu_time() const { return cpu_time_; }

 private:
  static inline Duration shown_cpu_time;

  Costs costs_;
  Poller poller_{Poller::Side::server, [] { return shown_cpu_time; }};
  Poller::Clock::time_point now_;
  Duration polled_{};
  Duration cpu_time_{};
};

/// The mean time that is spent polling in a wait.
Duration polling_per_wait(const std::function<Duration()>& next_wait) {
  End end;
  for (int call = 0; call < calls; ++call) end.round(next_wait());
  return end.polled() / calls;
}

/// Two ends call each other in turn. An end that has slept answers late.
class Exchange {
 public:
  explicit Exchange(Costs costs = {}) : costs_(costs), server_(costs), client_(costs) {}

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

  End& server() { return server_; }

 private:
  bool wait(End& end, Duration delay) {
    const Duration lateness = other_slept_ ? costs_.delay + costs_.sleeping : 0us;
    other_slept_ = end.round(delay + costs_.work + lateness, other_slept_);
    return !other_slept_;
  }

  Costs costs_;
  End server_;
  End client_;
  bool other_slept_ = true;
};

TEST(Poller, TwoSleepingEndsComeToPollWhateverTheirPast) {
  for (int earlier_calls = 0; earlier_calls < 5000; earlier_calls += 397) {
    Exchange exchange;
    for (int call = 0; call < earlier_calls; ++call) exchange.server().round(150us);
    EXPECT_GT(exchange.share_awake(calls), 0.99) << earlier_calls;
  }
}

TEST(Poller, BothEndsPollAgainAfterALateCall) { EXPECT_GT(Exchange().share_awake(200), 0.95); }

TEST(Poller, PollsForLongerWhereSleepingCostsMore) {
  const Costs slow_machine{.work = 24us, .sleeping = 30us, .waking = 12us, .delay = 30us};
  EXPECT_GT(Exchange(slow_machine).share_awake(calls), 0.99);
}

TEST(Poller, CostsLittleMoreThanSleepingWhateverTheMachineAndThePeer) {
  for (const Duration sleeping : {5us, 12us, 30us}) {
    for (Duration wait = 2us; wait < 80us; wait += 3us) {
      const Costs costs{.sleeping = sleeping};
      End end(costs);
      for (int call = 0; call < calls / 5; ++call) end.round(wait, /*wakes_peer=*/true);
      const Duration never_polling = (costs.work + costs.waking + sleeping) * (calls / 5);
      EXPECT_LT(end.cpu_time().count(), never_polling.count() * 115 / 100)
          << sleeping.count() << ' ' << wait.count();
    }
  }
}

TEST(Poller, NeverPollsForOccasionalCalls) {
  EXPECT_EQ(polling_per_wait([] { return 1ms; }), 0ns);
}

TEST(Poller, StopsPollingWhenCallsBecomeRare) {
  Exchange exchange;
  ASSERT_GT(exchange.share_awake(calls + 1), 0.99);
  for (int call = 0; call < 5; ++call) exchange.server().round(1s);
  EXPECT_EQ(exchange.server().poller().time_to_poll(), 0ns);
}

TEST(Poller, SpendsLittleOnAPeerThatIsNeverQuickEnough) {
  for (const Duration wait : {30us, 90us, 250us}) {
    EXPECT_LT(polling_per_wait([wait] { return wait; }), 1250ns);
  }
}

TEST(Poller, SpendsLittleOnCallsThatComeAtRandom) {
  std::mt19937 random(1);
  std::exponential_distribution<double> gap(1 / 100e3);
  EXPECT_LT(polling_per_wait([&] { return Duration(std::lround(gap(random))); }), 1us);
}

}  // namespace
}  // namespace byname::detail
