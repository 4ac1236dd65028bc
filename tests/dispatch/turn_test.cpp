#include <byname/execution/turn_queue.hpp>
#include <latch>
#include <numeric>
#include <random>

#include "dispatch/fixtures.hpp"

namespace byname::detail {
namespace {

class Job final : public Task {
 public:
  static Job& make(Workers& pool, std::function<void()> work) {
    auto* job = new Job(std::move(work));
    job->workers = &pool;
    return *job;
  }

 private:
  explicit Job(std::function<void()> work) : work_(std::move(work)) {}
  void run() override { std::unique_ptr<Job>(this)->work_(); }
  std::function<void()> work_;
};

const auto bump = [](Adder& adder) {
  const std::int64_t before = adder.bias;
  std::this_thread::yield();
  adder.bias = before + 1;
};

struct Pair : Labelled, Adder {};

TEST(Turn, IsSharedByEveryNameOfAnObjectAndByItsOwner) {
  const auto pair = std::make_shared<Pair>();
  const Turn turn;
  Registry first;
  Registry second;
  first.expose("t.Whole", pair, Class<Pair>().def("bump", bump), turn);
  second.expose("t.Part", std::shared_ptr<Adder>(pair), Class<Adder>().def("bump", bump));
  const auto repeat = [](auto action) {
    return std::jthread([action] {
      for (int i = 0; i < 300; ++i) action();
    });
  };
  {
    const auto a = repeat([&] { first.call("t.Whole.bump", {}).check(); });
    const auto b = repeat([&] { second.call("t.Part.bump", {}).check(); });
    const auto c = repeat([&] { turn.run([&] { bump(*pair); }); });
  }
  EXPECT_EQ(pair->bias, 900);
  EXPECT_THAT(thrown_by([&] { first.expose("t.Again", pair, Class<Pair>(), Turn()); }),
              HasSubstr("t.Again: the object, or a part of it, is already exposed with another"));
}

TEST(Turn, ReentryRunsInlineAndAConcurrentMethodNeedsNoTurn) {
  Registry registry;
  const Turn turn;
  registry.expose("t.Adder", std::make_shared<Adder>(), adder_class(), turn);
  const std::lock_guard held(turn);
  EXPECT_EQ(registry.resolve("t.Adder.add_in_turn").as<Add>()(1, 2), 3);
  std::jthread([&] {
    EXPECT_FALSE(turn.try_lock());
    EXPECT_EQ(registry.resolve("t.Adder.add").as<Add>()(1, 2), 3);
  }).join();
}

TEST(Turn, QueuedTasksRunInOrderAndALockWaitsItsPlace) {
  Workers pool(4, 4);
  const Turn turn;
  std::vector<int> order;
  for (int i = 0; i < 1000; ++i) {
    queue_of(turn)->enqueue(Job::make(pool, [&order, i] { order.push_back(i); }));
  }
  const std::lock_guard held(turn);
  std::vector<int> expected(1000);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(order, expected);
}

TEST(Turn, LosesNoTaskAndAdmitsOneHolderHoweverItIsTaken) {
  Workers pool(2, 2);
  const Turn turn;
  Adder shared;
  std::atomic<int> asked = 0;
  const auto take_at_random = [&](unsigned seed) {
    std::mt19937 random(seed);
    for (int i = 0; i < 2000; ++i, ++asked) {
      if (random() % 4 == 0) {
        queue_of(turn)->enqueue(Job::make(pool, [&] { bump(shared); }));
      } else if (random() % 2 == 0 && turn.try_lock()) {
        bump(shared);
        turn.unlock();
      } else {
        turn.run([&] { bump(shared); });
      }
    }
  };
  {
    const std::array threads{std::jthread(take_at_random, 1), std::jthread(take_at_random, 2),
                             std::jthread(take_at_random, 3)};
  }
  const std::lock_guard held(turn);
  EXPECT_EQ(shared.bias, asked);
}

TEST(Turn, APinnedOneBuildsCallsAndDestroysOnItsOwnThread) {
  std::vector<std::thread::id> threads;
  const auto note = [&threads] { threads.push_back(std::this_thread::get_id()); };
  const auto factory = [&] {
    note();
    return std::shared_ptr<Adder>(new Adder(), [&](Adder* adder) {
      note();
      delete adder;
    });
  };
  const Turn turn = Turn::pinned();
  Registry registry;
  registry.expose("t.Radio", factory, Class<Adder>().def("tune", [&](Adder&) { note(); }), turn);
  registry.call("t.Radio.tune", {}).check();
  {
    const std::lock_guard held(turn);
    registry.call("t.Radio.tune", {}).check();
  }
  registry.withdraw("t.Radio");
  ASSERT_EQ(threads.size(), 4);
  EXPECT_THAT(threads, testing::Each(threads.front()));
  EXPECT_NE(threads.front(), std::this_thread::get_id());
}

TEST(Turn, AnExecutorRunsTheQueueAndItsThreadCanStillLock) {
  Workers pool(1, 1);
  std::vector<std::function<void()>> event_loop;
  const Turn turn =
      Turn::on([&](std::function<void()> work) { event_loop.push_back(std::move(work)); });
  int runs = 0;
  for (int i = 0; i < 100; ++i) queue_of(turn)->enqueue(Job::make(pool, [&runs] { ++runs; }));
  turn.run([&] { EXPECT_EQ(runs, 0); });
  for (std::size_t next = 0; next < event_loop.size(); ++next) {
    std::exchange(event_loop[next], nullptr)();
  }
  EXPECT_EQ(runs, 100);
}

TEST(Turn, AdmitsOneHolderWhileLazyNamesOfItsObjectComeAndGo) {
  auto adder = std::make_shared<Adder>();
  const auto methods = Class<Adder>().def("bump", bump).def("look", [](Adder&) {}, concurrent);
  std::atomic<int> bumps = 0;
  std::atomic<int> attempts = 0;
  const auto factory = [&] {
    if (++attempts % 3 == 0) throw Error(Code::unavailable, "not yet");
    return adder;
  };
  {
    Registry registry;
    registry.expose("t.Direct", adder, methods);
    registry.expose("t.Lazy", factory, methods);
    const auto act_at_random = [&](unsigned seed) {
      std::mt19937 random(seed);
      for (int i = 0; i < 500; ++i) {
        switch (random() % 4) {
          case 0: registry.replace("t.Lazy", factory, methods); break;
          case 1: bumps += registry.call("t.Lazy.bump", {}).ok(); break;
          case 2: bumps += registry.call("t.Direct.bump", {}).ok(); break;
          default: EXPECT_NE(registry.call("t.Lazy.look", {}).code(), Code::unimplemented);
        }
      }
    };
    const std::array threads{std::jthread(act_at_random, 1), std::jthread(act_at_random, 2),
                             std::jthread(act_at_random, 3)};
  }
  EXPECT_EQ(adder->bias, bumps);
  EXPECT_EQ(adder.use_count(), 1);
}

TEST(Workers, GrowToTheirLimitWhileBlocked) {
  std::latch release(1);
  std::atomic<int> running = 0;
  Workers pool(1, 20);
  for (int i = 0; i < 30; ++i)
    pool.submit(Job::make(pool, [&] {
      ++running;
      release.wait();
    }));
  EXPECT_TRUE(eventually([&] { return running == 20; }));
  EXPECT_EQ(pool.thread_count(), 20);
  EXPECT_EQ(pool.backlog(), 10);
  release.count_down();
  EXPECT_TRUE(eventually([&] { return running == 30; }));
}

TEST(Workers, LetAShortTaskPastLongComputations) {
  std::atomic<bool> short_one_ran = false;
  Workers pool(1, 20);
  for (int i = 0; i < 3; ++i) {
    pool.submit(Job::make(pool, [&] {
      while (!short_one_ran) {
      }
    }));
  }
  pool.submit(Job::make(pool, [&] { short_one_ran = true; }));
  EXPECT_TRUE(eventually([&] { return short_one_ran.load(); }));
  short_one_ran = true;
}

TEST(Workers, ABusyObjectHoldsOne) {
  std::latch release(1);
  std::atomic<bool> other_ran = false;
  const Turn turn;
  Workers pool(2, 20);
  for (int i = 0; i < 30; ++i) queue_of(turn)->enqueue(Job::make(pool, [&] { release.wait(); }));
  pool.submit(Job::make(pool, [&] { other_ran = true; }));
  EXPECT_TRUE(eventually([&] { return other_ran.load() && queue_of(turn)->depth() == 29; }));
  EXPECT_LE(pool.thread_count(), 3);
  release.count_down();
}

}  // namespace
}  // namespace byname::detail
