// Where, when and with which turn objects are built and destroyed.

#include <byname/dispatch/detail/catalog.hpp>
#include <byname/execution/turn_queue.hpp>
#include <future>
#include <latch>

#include "dispatch/fixtures.hpp"

namespace byname {
namespace {

std::shared_ptr<Adder> adder_that_ends_with(std::function<void()> last_words) {
  return {new Adder(), [last_words = std::move(last_words)](Adder* adder) {
            delete adder;
            last_words();
          }};
}

bool is_free(const Turn& turn) {
  return std::async(std::launch::async,
                    [&turn] { return std::unique_lock(turn, std::try_to_lock).owns_lock(); })
      .get();
}

class Destructor : public testing::TestWithParam<Turn (*)()> {};
INSTANTIATE_TEST_SUITE_P(, Destructor, testing::Values([] { return Turn(); }, &Turn::pinned));

TEST_P(Destructor, WaitsForABusyTurnThoughWithdrawDoesNot) {
  const Turn turn = GetParam()();
  std::latch entered(1);
  std::latch leave(1);
  std::atomic<bool> in_method = false;
  std::promise<bool> had_turn_alone;
  Registry registry;
  registry.expose(
      "t.A", adder_that_ends_with([&] { had_turn_alone.set_value(!in_method && !is_free(turn)); }),
      adder_class(), turn);
  const auto hold = [&] {
    in_method = true;
    entered.count_down();
    leave.wait();
    in_method = false;
  };
  registry.expose("t.B", Functions().def("hold", hold), turn);
  const std::jthread caller([&] { registry.call("t.B.hold", {}).check(); });
  entered.wait();
  EXPECT_TRUE(registry.withdraw("t.A"));
  leave.count_down();
  EXPECT_TRUE(had_turn_alone.get_future().get());
}

TEST_P(Destructor, HasRunWhenItsRegistryHasGone) {
  const Turn turn = GetParam()();
  std::atomic<int> destroyed = 0;
  std::latch held(1);
  std::optional<Registry> registry(std::in_place);
  for (const char* name : {"t.Withdrawn", "t.Left"}) {
    registry->expose(name, adder_that_ends_with([&] { ++destroyed; }), adder_class(), turn);
  }
  const std::jthread holder([&] {
    const std::lock_guard lock(turn);
    held.count_down();
    EXPECT_TRUE(eventually([&] { return detail::queue_of(turn)->depth() == 2; }));
    EXPECT_EQ(destroyed, 0);
  });
  held.wait();
  registry->withdraw("t.Withdrawn");
  registry.reset();
  EXPECT_EQ(destroyed, 2);
}

/// An object on a loop that runs only when a test tells it to.
class ObjectOnLoop : public testing::Test {
 protected:
  ObjectOnLoop() {
    registry_->expose("t.A", adder_that_ends_with([this] { destroyed_on_ = gettid(); }),
                      adder_class(), turn_);
  }

  std::vector<std::function<void()>> take_posted() {
    const std::lock_guard lock(mutex_);
    return std::exchange(posted_, {});
  }
  void run_loop() {
    for (const auto& work : take_posted()) work();
  }

  std::mutex mutex_;
  std::vector<std::function<void()>> posted_;
  const Turn turn_ = Turn::on([this](std::function<void()> work) {
    const std::lock_guard lock(mutex_);
    posted_.push_back(std::move(work));
  });
  std::atomic<pid_t> destroyed_on_ = 0;
  std::optional<Registry> registry_{std::in_place};
};

TEST_F(ObjectOnLoop, DiesThere) {
  std::jthread([this] { registry_->withdraw("t.A"); }).join();
  EXPECT_EQ(destroyed_on_, 0);
  run_loop();
  EXPECT_EQ(destroyed_on_, gettid());
}

TEST_F(ObjectOnLoop, NeverKeepsTheLoopWaitingForItsTurn) {
  registry_->withdraw("t.A");
  turn_.run([this] { std::jthread([this] { run_loop(); }).join(); });
  EXPECT_EQ(destroyed_on_, 0);
  EXPECT_TRUE(eventually([this] {
    run_loop();
    return destroyed_on_ == gettid();
  }));
}

TEST_F(ObjectOnLoop, DiesElsewhereIfTheLoopDropsItsWork) {
  registry_->withdraw("t.A");
  take_posted();
  EXPECT_TRUE(eventually([this] { return destroyed_on_ != 0; }));
}

TEST_F(ObjectOnLoop, DiesWithItsRegistryIfTheLoopHasStopped) {
  registry_->withdraw("t.A");
  registry_.reset();
  EXPECT_EQ(destroyed_on_, gettid());
  run_loop();
}

TEST_F(ObjectOnLoop, IsNotSentToTheLoopByARegistryThatEnds) {
  registry_.reset();
  EXPECT_EQ(destroyed_on_, gettid());
  EXPECT_TRUE(take_posted().empty());
}

TEST(Factory, GivesAnObjectTheTurnThatItsOtherNamesHave) {
  auto adder = std::make_shared<Adder>();
  const auto bump_slowly = [](Adder& self) {
    const std::int64_t before = self.bias;
    std::this_thread::yield();
    self.bias = before + 1;
  };
  const auto methods = Class<Adder>().def("bump", bump_slowly);
  Registry registry;
  registry.expose("t.Early", [adder] { return adder; }, methods);
  registry.expose("t.Late", [adder] { return adder; }, methods);
  registry.call("t.Early.bump", {}).check();
  registry.expose("t.Direct", adder, methods);
  std::vector<std::jthread> callers;
  for (const char* name : {"t.Early.bump", "t.Late.bump", "t.Direct.bump"}) {
    callers.emplace_back([&registry, name] {
      for (int i = 0; i < 200; ++i) registry.call(name, {}).check();
    });
  }
  callers.clear();
  EXPECT_EQ(adder->bias, 601);
  const auto turn_of = [&](const char* name) {
    return &detail::catalog_of(registry)->find_service(name)->turn();
  };
  EXPECT_THAT((std::array{turn_of("t.Early"), turn_of("t.Late")}),
              testing::Each(turn_of("t.Direct")));
}

TEST(Factory, WhoseChosenTurnIsNotItsObjectsFailsAndSaysWhy) {
  auto adder = std::make_shared<Adder>();
  Registry registry;
  registry.expose("t.Direct", adder, adder_class());
  registry.expose("t.Lazy", [adder] { return adder; }, adder_class(), Turn());
  const Status status = registry.call("t.Lazy.add_in_turn", {Value::of(1L)});
  EXPECT_EQ(status.code(), Code::failed_precondition);
  EXPECT_THAT(status.message(), HasSubstr("t.Lazy: the object, or a part of it, is already"));
}

TEST(Factory, MayReturnAUniquePointer) {
  Registry registry;
  registry.expose("t.Adder", [] { return std::make_unique<Adder>(Adder{4}); }, adder_class());
  EXPECT_EQ(registry.resolve("t.Adder.add_in_turn").as<Add>()(1, 2), 7);
}

/// Made before a thread's first call, so that it is destroyed after all that the call set up.
struct CallsAtItsEnd {
  ~CallsAtItsEnd() {
    std::int64_t sum = 0;
    const std::array arguments{Value::of(bias), Value::of(bias)};
    registry.call("t.Adder.add_in_turn", arguments, Value::of(sum)).check();
    report(sum);
  }

  Registry& registry;
  std::function<void(std::int64_t)> report;
  std::int64_t bias = 21;
};

TEST(LateCall, WorksFromAThreadLocalsDestructor) {
  Registry registry;
  registry.expose("t.Adder", std::make_shared<Adder>(), adder_class());
  std::int64_t sum = 0;
  std::jthread([&] {
    thread_local const CallsAtItsEnd late{registry, [&sum](std::int64_t got) { sum = got; }};
    registry.call("t.Adder.add_in_turn", {Value::of(1L)}).check();
  }).join();
  EXPECT_EQ(sum, 42);
}

TEST(LateCall, WorksFromAStaticDestructor) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto program = [] {
    static Registry registry;
    static const CallsAtItsEnd late{registry, [](std::int64_t sum) { std::_Exit(int(sum)); }};
    registry.expose("t.Adder", std::make_shared<Adder>(), adder_class());
    registry.call("t.Adder.add_in_turn", {Value::of(1L)}).check();
    std::exit(0);
  };
  EXPECT_EXIT(program(), testing::ExitedWithCode(42), "");
}

}  // namespace
}  // namespace byname
