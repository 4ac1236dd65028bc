#include <future>
#include <numeric>

#include "counters.hpp"

namespace client_test {
namespace {

int negated(int n) { return -n; }

class Callbacks : public Counting {
 protected:
  using Report = std::function<void(int, std::string)>;

  Callbacks() {
    const auto progress = [](Stateless&, int steps, const Report& report) {
      for (int step = 0; report && step < steps; ++step) report(step, std::string(100, 'x'));
      return steps;
    };
    const auto rows = [](Stateless&, const Report& report, byname::Writer<int>& out) {
      for (int n = 0; out.write(n); ++n) report(n, "");
    };
    const auto visit = [this](Stateless&, const std::function<bool(SharedCounter)>& visitor) {
      return visitor(counter(7));
    };
    const auto subscribe = [this](Stateless&, Report listener) { listener_ = std::move(listener); };
    expose(making()
               .def("progress", progress, arg("steps"), arg("report") = nullptr)
               .def("progress_too", progress, arg("steps"), arg("report"), byname::concurrent)
               .def("rows", rows, arg("report"))
               .def("visit", visit, arg("visitor"))
               .def("subscribe", subscribe, arg("listener") = nullptr)
               .def("publish", [this](Stateless&, int n) { listener_(n, ""); }, arg("n")));
  }

  Report listener_;
};

TEST_F(Callbacks, VoidOnesRunInOrderBeforeTheReplyOnTheThreadThatIsBlocked) {
  // More than their credit.
  std::vector<int> all(5000);
  std::iota(all.begin(), all.end(), 0);
  std::vector<int> seen;
  std::thread::id thread;
  const auto note = [&](long step, std::string_view /*text*/) {
    seen.push_back(static_cast<int>(step));
    thread = std::this_thread::get_id();
  };
  client().call("t.S.progress", all.size(), note);
  EXPECT_EQ(std::exchange(seen, {}), all);
  EXPECT_EQ(thread, std::this_thread::get_id());
  client().call_async("t.S.progress", all.size(), note).get();
  EXPECT_EQ(seen, all);
  EXPECT_NE(thread, std::this_thread::get_id());
}

TEST_F(Callbacks, AnyCallableWillDoAndAnEmptyOneIsLeftOut) {
  const Remote counter = make(3);
  EXPECT_EQ(counter.call<int>("apply", negated), -3);
  EXPECT_EQ(counter.call<int>("apply", arg("step") = &negated), -3);
  EXPECT_EQ(counter.call<int>("apply", [sum = 1](int n) mutable { return sum += n; }), 4);
  EXPECT_EQ(counter.resolve<int(std::function<int(int)>)>("apply")(negated), -3);
  EXPECT_EQ(client().call<int>("t.S.progress", 2, Report()), 2);
  EXPECT_FAILURE(counter.call("apply", std::function<int(int)>()), "INVALID_ARGUMENT");
  EXPECT_FAILURE(counter.call("apply", [] { return 1; }), "calls it with 1 argument, not 0");
  EXPECT_FAILURE(counter.call("apply", [](int) {}),
                 "step's result: the server has int32, not void");
  EXPECT_FAILURE(counter.call("add", negated), "amount: the server has int32, not a callback");
}

TEST_F(Callbacks, OneMayCallTheObjectThatIsWaitingForItToAnyDepth) {
  const Remote counter = make();
  const std::thread::id here = std::this_thread::get_id();
  const std::function<int(int)> deeper = [&](int n) {
    if (n == 5) return std::this_thread::get_id() == here ? n : -n;
    counter.call_async("add", 1).get();
    return counter.call<int>("apply", deeper);
  };
  EXPECT_EQ(counter.call<int>("apply", deeper), 5);
  counter.call("add", -5);
  EXPECT_EQ(counter.call_async<int>("apply", deeper).get(), -5);
  const auto reads = [&](int) { return std::ranges::distance(counter.stream<int>("count", 4)); };
  EXPECT_EQ(counter.call<int>("apply", reads), 4);
}

TEST_F(Callbacks, AVoidOneMayCallWithoutBeingEnteredAgain) {
  const Remote counter = make();
  std::vector<int> seen;
  const auto outer = [&](int step, const std::string&) {
    seen.push_back(step);
    client().call("t.S.progress", 1, [&](int, const std::string&) { seen.push_back(-1); });
    seen.push_back(counter.call<int>("add", 10));
  };
  client().call("t.S.progress", 2, outer);
  client().call_async("t.S.progress", 2, outer).get();
  EXPECT_THAT(seen, ElementsAre(0, -1, 10, 1, -1, 20, 0, -1, 30, 1, -1, 40));
}

TEST_F(Callbacks, ANestedOneRunsThoughTheOuterMethodHasSpentAllTheCredit) {
  int inner = 0;
  const auto outer = [&](int step, std::string_view) {
    if (step > 0) return;
    // Time for the credit to run out. The test passes without it, but shows less.
    std::this_thread::sleep_for(200ms);
    client().call("t.S.progress_too", 3, [&](int, std::string_view) { ++inner; });
  };
  EXPECT_EQ(client().call<int>("t.S.progress", 5000, outer), 5000);
  EXPECT_EQ(inner, 3);
}

TEST_F(Callbacks, ACallInsideThenCanReachAKeptOne) {
  const Remote keeper = make(2);
  keeper.call("keep", negated);
  std::promise<int> result;
  keeper.call_async("wait").then([&, reference = std::string(keeper.reference())](Future<void>) {
    result.set_value(client().call<int>("t.Counter.apply_kept", reference));
  });
  census_.open = true;
  EXPECT_EQ(result.get_future().get(), -2);
}

TEST_F(Callbacks, NoneRunsOnceItsStreamIsGone) {
  std::atomic<int> runs = 0;
  {
    const auto rows = client().stream<int>("t.S.rows", [&](int, std::string_view) {
      std::this_thread::sleep_for(1ms);
      ++runs;
    });
    ASSERT_TRUE(eventually([&] { return runs > 2; }));
  }
  const int before = runs;
  EXPECT_EQ(client().call<int>("t.S.progress", 1), 1);
  EXPECT_EQ(runs, before);
}

TEST_F(Callbacks, OneIsGivenObjectsAndMayKeepThem) {
  Remote kept;
  EXPECT_TRUE(client().call<bool>("t.S.visit", [&](Remote given) {
    kept = std::move(given);
    return kept.call<int>("add", 0) == 7;
  }));
  EXPECT_EQ(kept.call<int>("add", 1), 8);
}

TEST_F(Callbacks, WhatOneThrowsFailsItsCall) {
  const Remote counter = make();
  const auto refuse = [](int) -> int { throw byname::Error(Code::aborted, "not today"); };
  EXPECT_FAILURE(counter.call("apply", refuse), "not today");
  EXPECT_FAILURE(counter.call("apply", [](int) -> int { throw std::runtime_error("bad \xff"); }),
                 "bad");
  EXPECT_FAILURE(counter.call("apply", [](int) { return INT64_MAX; }), "does not fit int32");
  int runs = 0;
  const auto stop_early = [&](int, const std::string&) { refuse(++runs); };
  EXPECT_FAILURE(client().call("t.S.progress", 100, stop_early), "ABORTED: not today");
  EXPECT_FAILURE(client().call_async("t.S.progress", 100, stop_early).get(), "ABORTED: not today");
  EXPECT_EQ(runs, 2);
  EXPECT_EQ(counter.call<int>("add", 1), 1);
}

TEST_F(Callbacks, OneThatNeverAnswersIsGivenUpWhenAnotherCallNeedsTheTurn) {
  stop();
  options_.stall_timeout = 200ms;
  start();
  const Remote counter = make();
  std::future<int> other;
  const auto stall = [&](int) {
    other = std::async(std::launch::async, [&] { return counter.call<int>("add", 1); });
    other.wait();
    return 0;
  };
  EXPECT_FAILURE(counter.call("apply", stall), "--stall-timeout");
  EXPECT_EQ(other.get(), 1);
}

TEST_F(Callbacks, AKeptOneRunsBeforeLaterRepliesAndIsFreedWhenDropped) {
  const auto heard = std::make_shared<std::atomic<int>>(0);
  auto subscribed = client().call_async("t.S.subscribe", [heard](int n, std::string_view) {
    std::this_thread::sleep_for(1ms);
    *heard = n;
  });
  for (int n = 1; n < 20; ++n) {
    client().call("t.S.publish", n);
    ASSERT_EQ(*heard, n);
  }
  connect().call("t.S.publish", 99);
  EXPECT_TRUE(eventually([&] { return *heard == 99; }));
  client().call("t.S.subscribe");
  EXPECT_TRUE(eventually([&] { return heard.use_count() == 1; }));

  Remote keeper = make(2);
  keeper.call("keep", [heard](int n) { return n + *heard; });
  EXPECT_EQ(keeper.call<int>("apply_kept"), 101);
  keeper.reset();
  EXPECT_TRUE(eventually([&] { return heard.use_count() == 1; }));
  stop();
}

TEST_F(Callbacks, TheyAreFreedWhenTheirCallIsRefusedOrTheirServerGoes) {
  stop();
  options_.grace = 10ms;
  start();
  const auto token = std::make_shared<int>();
  client().call("t.S.subscribe", [token](int, std::string_view) {});
  auto refused = client().call_async("t.S.missing", [token] {});
  EXPECT_EQ(refused.status().code(), Code::unimplemented);
  EXPECT_TRUE(eventually([&] { return token.use_count() == 2; }));
  stop();
  EXPECT_TRUE(eventually([&] { return token.use_count() == 1; }));
}

TEST_F(Callbacks, NoneRunsOnceItsCallHasBeenGivenUp) {
  std::stop_source source;
  int runs = 0;
  const auto give_up = [&](int, std::string_view) {
    if (++runs == 1) source.request_stop();
  };
  const Client stoppable = client().with({.stop = source.get_token()});
  EXPECT_FAILURE(stoppable.call("t.S.progress", 20'000, give_up), "CANCELLED");
  const int before = runs;
  EXPECT_EQ(client().call<int>("t.S.progress", 1), 1);
  EXPECT_EQ(runs, before);
}

}  // namespace
}  // namespace client_test
