#include <boost/asio/steady_timer.hpp>
#include <future>
#include <numeric>
#include <random>

#include "counters.hpp"

namespace client_test {
namespace {

boost::asio::awaitable<void> wait_a_while(std::chrono::milliseconds time) {
  boost::asio::steady_timer timer(co_await boost::asio::this_coro::executor, time);
  co_await timer.async_wait(boost::asio::use_awaitable);
}

/// A server with little room, whose methods note the order in which they run.
class Load : public Served {
 protected:
  using Work = std::string(int number, std::string padding, std::size_t size);
  static constexpr std::size_t largest = 1'000'000;

  Load() {
    stop();
    options_.max_held_bytes = 16U << 20U;
    options_.max_message_bytes = 1U << 20U;
    start();
    const auto now = [this](Stateless&, int number, std::string_view, std::size_t size) {
      return run(number, size);
    };
    const auto later = [this](Stateless&, int number, const std::string&, std::size_t size) {
      return run_later(number, size);
    };
    const auto block = [this](Stateless&) { released_.wait(false); };
    const auto number = arg("number");
    const auto padding = arg("padding");
    const auto size = arg("size");
    expose(Methods()
               .def("plain", now, number, padding, size)
               .def("concurrent", now, number, padding, size, byname::concurrent)
               .def("coroutine", later, number, padding, size, byname::concurrent)
               .def("block", block));
  }
  ~Load() override {
    release();
    stop();
  }

  static std::string reply_for(int number, std::size_t size) {
    std::string reply(size, static_cast<char>('a' + number % 26));
    return reply;
  }

  void release() {
    released_ = true;
    released_.notify_all();
  }

  std::vector<int> take_runs() {
    const std::lock_guard lock(mutex_);
    return std::exchange(runs_, {});
  }

 private:
  std::string run(int number, std::size_t size) {
    const std::lock_guard lock(mutex_);
    runs_.push_back(number);
    return reply_for(number, size);
  }

  boost::asio::awaitable<std::string> run_later(int number, std::size_t size) {
    co_await wait_a_while(2ms);
    co_return run(number, size);
  }

  std::mutex mutex_;
  std::vector<int> runs_;
  std::atomic<bool> released_ = false;
};

TEST_F(Load, AnyMixSucceedsAndRunsOnceAndInOrder) {
  const std::array methods{client().resolve<Work>("t.S.plain"),
                           client().resolve<Work>("t.S.concurrent"),
                           client().resolve<Work>("t.S.coroutine")};
  for (unsigned seed = 0; seed < 8; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const int count = std::array{100, 1000, 10'000}[random() % 3];
    const std::size_t most = std::min((std::size_t{96} << 20U) / count, largest);
    const auto any_size = [&] { return std::array{0UL, random() % most, most}[random() % 3]; };
    const std::size_t first = random() % 3;
    const std::size_t kinds = 1 + random() % 3;
    std::vector<std::size_t> chosen;
    std::vector<std::size_t> sizes;
    std::vector<Future<std::string>> replies;
    for (int n = 0; n < count; ++n) {
      chosen.push_back((first + random() % kinds) % 3);
      sizes.push_back(any_size());
      replies.push_back(methods[chosen[n]].async(n, std::string(any_size(), '.'), sizes[n]));
    }
    for (int n = 0; n < count; ++n) ASSERT_TRUE(replies[n].get() == reply_for(n, sizes[n])) << n;

    std::vector<int> runs = take_runs();
    std::vector<int> in_turn = runs;
    std::erase_if(in_turn, [&](int n) { return chosen[n] != 0; });
    EXPECT_TRUE(std::ranges::is_sorted(in_turn));
    std::vector<int> all(count);
    std::iota(all.begin(), all.end(), 0);
    std::ranges::sort(runs);
    EXPECT_EQ(runs, all);
  }
}

TEST_F(Load, CallsThatWaitForCreditStillTimeOutAndCancel) {
  const auto plain = client().resolve<Work>("t.S.plain");
  auto blocking = client().call_async("t.S.block");
  const std::string padding(largest, '.');
  constexpr int count = 60;
  std::vector<Future<std::string>> ahead;
  for (int n = 0; n < count; ++n) ahead.push_back(plain.async(n, padding, 0));
  auto cancelled = plain.async(-1, "", 0);
  EXPECT_FAILURE(plain.with({.timeout = 100ms}).async(-2, "", 0).get(), "DEADLINE_EXCEEDED");
  cancelled.cancel();
  EXPECT_FAILURE(cancelled.get(), "CANCELLED");
  release();
  for (auto& future : ahead) EXPECT_EQ(future.status().message(), "");
  std::vector<int> expected(count);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(take_runs(), expected);
}

TEST_F(Load, ACancellationPassesCallsThatWaitForCredit) {
  std::atomic<bool> holding = false;
  const auto hold = [&](Stateless&, byname::Context& context, std::string_view) {
    if (holding.exchange(true)) return;
    while (!context.stop_token().stop_requested()) std::this_thread::sleep_for(1ms);
  };
  replace(Methods().def("hold", hold, arg("padding")));
  auto first = client().call_async("t.S.hold", "");
  std::vector<Future<void>> behind;
  const std::string padding(largest, '.');
  for (int n = 0; n < 60; ++n) behind.push_back(client().call_async("t.S.hold", padding));
  ASSERT_TRUE(eventually([&] { return holding.load(); }));
  // Time for the credit to run out. The test passes without it, but shows less.
  std::this_thread::sleep_for(200ms);
  first.cancel();
  for (auto& future : behind) EXPECT_EQ(future.status().message(), "");
}

using Crowds = Served;

TEST_F(Crowds, FiveThousandCallsThatWaitForEachOtherAllStart) {
  static constexpr int count = 5000;
  std::atomic<int> arrived = 0;
  const auto meet = [](std::atomic<int>& present) -> boost::asio::awaitable<void> {
    for (++present; present < count;) co_await wait_a_while(200ms);
  };
  expose(Methods().def("meet", [&](Stateless&) { return meet(arrived); }, byname::concurrent));
  std::vector<Future<void>> calls;
  const Client patient = client().with({.timeout = 60s});
  for (int n = 0; n < count; ++n) calls.push_back(patient.call_async("t.S.meet"));
  for (auto& call : calls) ASSERT_EQ(call.status().message(), "");
}

TEST_F(Crowds, VeryLargeCallsAllSucceed) {
  expose(Methods().def(
      "size", [](Stateless&, std::string_view text) { return text.size(); }, arg("text")));
  const std::string text((4U << 20U) - 100, '.');
  std::vector<Future<std::size_t>> calls;
  for (int n = 0; n < 20; ++n) {
    calls.push_back(client().call_async<std::size_t>("t.S.size", n % 4 == 0 ? "" : text));
  }
  for (int n = 0; n < 20; ++n) EXPECT_EQ(calls[n].get(), n % 4 == 0 ? 0 : text.size());
}

using Pings = Served;

TEST_F(Pings, APipeWaitsForASlowMethodOfALiveServer) {
  const auto slow = [](Stateless&) { std::this_thread::sleep_for(4500ms); };
  expose(Methods().def("slow", slow));
  EXPECT_EQ(connect({.keepalive = 1500ms}).call_async("t.S.slow").status().message(), "");
}

/// Both ends ping after a second and a half, which is well inside gRPC's own five-second poll.
TEST_F(Pings, TheyAreAnsweredWhileTheProgramIsBusyElsewhere) {
  constexpr auto keepalive = 1500ms;
  stop();
  options_.keepalive = keepalive;
  start();
  const auto echo = [](Stateless&, byname::Source<int> in,
                       byname::Sink<int> out) -> boost::asio::awaitable<void> {
    while (const auto item = co_await in.read()) co_await out.write(*item);
  };
  // The cancelled call may still be waking when this test returns.
  const auto over = std::make_shared<std::atomic<bool>>(false);
  const auto last = [over](Stateless&) { over->wait(false); };
  const auto stranger = [](Stateless&) { return Stranger(); };
  expose(subtraction()
             .def("echo", echo)
             .def("last", last, byname::concurrent)
             .def("stranger", stranger));

  // No client has a thread that waits in gRPC, which would answer for all.
  auto ignored = connect({.keepalive = keepalive}).open<int, int>("t.S.echo");
  const Remote idle = connect({.keepalive = keepalive}).call<Remote>("t.S.stranger");
  const Client batching = connect({.keepalive = keepalive});
  auto lasting = batching.call_async("t.S.last");
  auto cancelled = batching.call_async("t.S.last");
  std::promise<void> slept;
  cancelled.then([&](Future<void> /*done*/) {
    std::this_thread::sleep_for(3 * keepalive);
    slept.set_value();
  });
  EXPECT_EQ(batching.call<int>("t.S.sub", 3), 2);
  cancelled.cancel();
  slept.get_future().wait();
  *over = true;
  over->notify_all();
  EXPECT_EQ(lasting.status().message(), "");
  ignored.write(7);
  EXPECT_EQ(ignored.read(), 7);
  EXPECT_EQ(idle.call_async("greet").status().message(), "");
}

}  // namespace
}  // namespace client_test
