#include <random>

#include "counters.hpp"

namespace client_test {
namespace {

struct RemoteLabelled {
  std::string label;
  Remote counter;
};
BOOST_DESCRIBE_STRUCT(RemoteLabelled, (), (label, counter))

struct OnlyLabel {
  std::string label;
};
BOOST_DESCRIBE_STRUCT(OnlyLabel, (), (label))

template <class Pointer, class Struct>
using Nest = std::tuple<std::map<std::string, std::vector<Struct>>,
                        std::variant<int, std::vector<Pointer>>, std::vector<std::vector<Pointer>>>;

class Objects : public Counting {
 protected:
  Objects() {
    const auto nest = [this](Stateless&) {
      return Nest<SharedCounter, Labelled>{{{"k", {{"a", counter(1)}, {"null", nullptr}}}},
                                           std::vector{counter(2)},
                                           {{}, {counter(3), counter(4)}}};
    };
    const auto sum = [](Stateless&, const std::vector<Labelled>& all) {
      int total = 0;
      for (const Labelled& one : all) total += one.counter ? one.counter->value : 0;
      return total;
    };
    const auto make_late = [this](Stateless&) {
      census_.wait_until_open();
      ++made_late_;
      return counter(5);
    };
    const auto make_stream = [this](Stateless&, int count, byname::Writer<SharedCounter>& out) {
      for (int i = 0; i < count && out.write(counter(i));) ++i;
    };
    expose(making()
               .def("nest", nest)
               .def("sum", sum, arg("all"))
               .def("make_late", make_late, byname::concurrent, byname::independent)
               .def("make_stream", make_stream, arg("count"))
               .def("make_null", [](Stateless&) { return SharedCounter(); })
               .def("make_unsendable", [this](Stateless&) { return Labelled{"\xff", counter()}; })
               .def("stranger", [](Stateless&) { return Stranger(); })
               .def(
                   "size", [](Stateless&, Counter&, std::string_view text) { return text.size(); },
                   arg("counter"), arg("text"))
               .def(
                   "value_or", [](Stateless&, Counter* given) { return given ? given->value : -1; },
                   arg("counter") = nullptr));
  }

  std::atomic<int> made_late_ = 0;
};

TEST_F(Objects, ARemoteIsCalledAsAClientIsAndIsReleasedWithItsLastUser) {
  Remote counter = make(10);
  EXPECT_EQ(counter.class_name(), "t.Counter");
  EXPECT_EQ(counter.call<int>("add", 1), 11);
  EXPECT_EQ(counter.call_async<int>("add", arg("amount") = 2).get(), 13);
  EXPECT_EQ(counter.call<int>("absorb", make(4)), 17);
  EXPECT_EQ(counter.call<byname::Json>("add", byname::Json{" [1]"}).text, "18");
  EXPECT_EQ(client().call<int>("t.Counter.add", counter.reference(), 1), 19);
  {
    const auto add = counter.resolve<int(int)>("add");
    counter.reset();
    EXPECT_EQ(add(1), 20);
    EXPECT_TRUE(alive(1));
  }
  EXPECT_TRUE(alive(0));
}

TEST_F(Objects, AReleaseComesBeforeTheNextCall) {
  const auto dependent = [this](Stateless&) { return counter(); };
  replace(making().def("dependent", dependent));
  for (int i = 0; i < 200; ++i) {
    client().call<Remote>("t.S.dependent");
    ASSERT_EQ(client().call<int>("t.S.alive"), 0);
  }
}

TEST_F(Objects, AChildKeepsItsMakersAndARemoteItsClient) {
  Remote last = connect().call<Remote>("t.S.make");
  for (int i = 0; i < 300; ++i) last = last.call<Remote>("child");
  EXPECT_EQ(last.call<int>("add", 0), 300);
  EXPECT_EQ(census_.alive, 301);
}

TEST_F(Objects, AnIndependentResultDoesNotKeepItsMaker) {
  Remote last = make().call_async<Remote>("successor")->call<Remote>("successor");
  for (int i = 0; i < 3; ++i) last = last.call<Remote>("successor");
  EXPECT_TRUE(alive(1));
  EXPECT_EQ(last.call<int>("add", 0), 5);
}

TEST_F(Objects, TheyTravelInsideContainersAndStructsAndThoseNotTakenAreReleased) {
  {
    const auto [by_key, either, lists] = client().call<Nest<Remote, RemoteLabelled>>("t.S.nest");
    std::vector<RemoteLabelled> all = by_key.at("k");
    EXPECT_FALSE(all[1].counter);
    all.push_back({"", std::get<1>(either)[0]});
    for (const Remote& each : lists[1]) all.push_back({"", each});
    EXPECT_EQ(client().call_async<int>("t.S.sum", all).get(), 10);
    EXPECT_EQ(client().call<int>("t.S.sum", all), 10);
  }
  const auto some = client().call<Nest<std::optional<Remote>, OnlyLabel>>("t.S.nest");
  EXPECT_TRUE(alive(3));
  client().call("t.S.nest");
  EXPECT_TRUE(alive(3));
  EXPECT_FAILURE(client().call<std::string>("t.S.stranger"), "use byname::Remote");
}

TEST_F(Objects, BadUseNamesItsCauseAndLosesNothing) {
  const Remote counter = make(1);
  const Remote stranger = client().call<Remote>("t.S.stranger");
  EXPECT_FAILURE(counter.call("absorb", stranger), "INVALID_ARGUMENT");
  EXPECT_FAILURE(counter.call("absorb", stranger), "t.Stranger");
  EXPECT_FAILURE(counter.call("absorb", 5), "other: the server has t.Counter, not int32");
  EXPECT_FAILURE(counter.call("add", counter), "amount: the server has int32, not byname::Remote");
  EXPECT_FAILURE(counter.call("greet"), "UNIMPLEMENTED");
  EXPECT_FAILURE(counter.call("absorb", connect().call<Remote>("t.S.make")), "another client");

  const Remote null = client().call<Remote>("t.S.make_null");
  EXPECT_FALSE(null);
  EXPECT_FAILURE(null.call("add", 1), "INVALID_ARGUMENT: the Remote is null");
  EXPECT_FAILURE(null.stream_async<int>("count", 1).read().get(), "the Remote is null");
  EXPECT_FAILURE(counter.call("absorb", null), "the Remote is null");
  EXPECT_EQ(client().call<int>("t.S.value_or", null), -1);

  const Remote released = make();
  client().call("byname.v1.Objects.release", std::vector{released.reference()});
  EXPECT_FAILURE(released.call("add", 1), "NOT_FOUND");

  EXPECT_FAILURE(client().call<RemoteLabelled>("t.S.make_unsendable"), "UTF-8");
  EXPECT_FAILURE(client().call("t.S.size", counter, std::string(5 << 20, 'x')),
                 "--max-message-bytes");
  EXPECT_EQ(client().call<int>("t.S.size", counter, std::string(4'150'000, 'x')), 4'150'000);
  EXPECT_TRUE(alive(1));
  EXPECT_EQ(counter.call<int>("add", 1), 2);
}

TEST_F(Objects, TheQuotaRefusesAnotherUntilOneIsReleased) {
  stop();
  options_.max_objects = 2;
  start();
  const Remote first = make();
  Remote second = make();
  EXPECT_FAILURE(make(), "RESOURCE_EXHAUSTED");
  EXPECT_FAILURE(make(), "--max-objects");
  second.reset();
  EXPECT_TRUE(make());
}

TEST_F(Objects, AReferenceInJsonIsLeasedAndARemoteIsNot) {
  stop();
  options_.object_lease = 200ms;
  start();
  const Remote held = make();
  const std::string leased = client().call<byname::Json>("t.S.make").text;
  EXPECT_TRUE(alive(1));
  EXPECT_FAILURE(client().call<byname::Json>("t.Counter.add", byname::Json{'[' + leased + ",1]"}),
                 "NOT_FOUND");
  EXPECT_EQ(held.call<int>("add", 1), 1);
}

TEST_F(Objects, NoneIsDestroyedUnderItsCallOrLeftByACallThatWasGivenUp) {
  auto running = make().call_async("wait");
  auto cancelled = client().call_async<Remote>("t.S.make_late");
  (void)client().call_async<Remote>("t.S.make_late");
  ASSERT_TRUE(waiting(3));
  cancelled.cancel();
  EXPECT_FAILURE(cancelled->call("add", 1),
                 "CANCELLED: this call uses the result of t.S.make_late");
  EXPECT_EQ(census_.alive, 1);
  census_.open = true;
  running.get();
  ASSERT_TRUE(eventually([&] { return made_late_ == 2; }));
}

TEST_F(Objects, AMakerThatNobodyWantsDoesNotKeepItsClientOpen) {
  std::optional<Client> own = connect();
  Code code = Code::ok;
  (void)own->call_async<Remote>("t.S.make_late");
  own->call_async("t.S.make_late").then([&](Future<void> done) { code = done.status().code(); });
  ASSERT_TRUE(waiting(2));
  own.reset();
  EXPECT_EQ(code, Code::cancelled);
  census_.open = true;
  ASSERT_TRUE(eventually([&] { return made_late_ == 2; }));
}

TEST_F(Objects, AChainIsSentWithoutWaitingForItsLinks) {
  auto first = client().call_async<Remote>("t.S.make_late");
  auto second = first->call_async<Remote>("child");
  auto added = second->call_async<int>("add", 10);
  auto absorbed = second->call_async<int>("absorb", first);
  ASSERT_TRUE(waiting(1));
  EXPECT_FALSE(first.ready());
  census_.open = true;
  EXPECT_EQ(added.get(), 16);
  EXPECT_EQ(absorbed.get(), 21);
  EXPECT_EQ(first.get().call<int>("add", 0), 5);
  EXPECT_EQ(
      client().call_async<Remote>("t.S.make", 1)->call_async<Remote>("child")->call<int>("add", 1),
      3);
}

TEST_F(Objects, TheCallsAfterAFailedLinkFailAsItDid) {
  for (int round = 0; round < 2; ++round) {
    auto child = client().call_async<Remote>("t.S.make", -1)->call_async<Remote>("child");
    EXPECT_FAILURE(child->call_async<Remote>("child")->call("add", 1),
                   "ABORTED: this call uses the result of t.Counter.child, which failed: no child");
    auto null = client().call_async<Remote>("t.S.make_null");
    EXPECT_FAILURE(null->call("add", 1), "the result of t.S.make_null, which was null");
    EXPECT_FALSE(null.get());
    EXPECT_FAILURE(client().call_async<Remote>("t.S.no")->call("add", 1),
                   "UNIMPLEMENTED: this call");
  }
}

TEST_F(Objects, AFutureStandsForTheOneObjectOfAMethodWithOutputs) {
  const auto counted = [this](Stateless&, int& count) { return counter(count = 7); };
  const auto lone = [this](Stateless&, SharedCounter& made) { made = counter(8); };
  const auto both = [this](Stateless&, SharedCounter& other) {
    other = counter(1);
    return counter(2);
  };
  replace(Methods()
              .def("counted", counted, byname::out("count"))
              .def("lone", lone, byname::out("made"))
              .def("both", both, byname::out("other")));
  EXPECT_EQ(client().call_async<Remote>("t.S.counted")->call<int>("add", 1), 8);
  EXPECT_EQ(client().call_async<Remote>("t.S.lone").get().call<int>("add", 1), 9);
  EXPECT_FAILURE(client().call_async<Remote>("t.S.both").get(), "has other objects");
  EXPECT_EQ(client().call<Remote>("t.S.both").call<int>("add", 1), 3);
}

TEST_F(Objects, AChainFollowsAMakerWhoseSignatureChanged) {
  EXPECT_EQ(make(1).call<int>("add", 1), 2);
  replace(Methods().def(
      "make", [this](Stateless&, long start) { return counter(2 * start); }, arg("start")));
  EXPECT_EQ(client().call_async<Remote>("t.S.make", 4)->call<int>("add", 1), 9);
}

TEST_F(Objects, StreamsRunOnThemAndBringThemAndAnUnreadOneHoldsUpNothing) {
  const Remote counter = make();
  EXPECT_EQ(std::ranges::distance(counter.stream<int>("count", 3)), 3);
  auto words = counter.open<std::string, int>("add_all");
  // More than the stream's credit.
  for (int i = 0; i < 40; ++i) ASSERT_TRUE(words.write(std::string(50'000, 'x')));
  EXPECT_EQ(words.finish(), 2'000'003);
  EXPECT_FAILURE((counter.open<bool, int>("add_all")), "the server has string, not bool");

  auto unread = make().stream<int>("count", INT32_MAX);
  EXPECT_EQ(unread.read(), 1);
  Remote third;
  {
    auto made = client().stream<Remote>("t.S.make_stream", 500);
    for (int i = 0; i < 3; ++i) third = made.read().value();
  }
  EXPECT_TRUE(alive(3));
  EXPECT_EQ(third.call<int>("add", 0), 2);
}

TEST_F(Objects, TheyStayWithTheirConnectionWhileItDrains) {
  stop();
  options_.max_connection_age = 30ms;
  start();
  registry_.expose("t.Peer", std::make_shared<Stateless>(),
                   Methods().def("name", [](Stateless&, byname::Context& context) {
                     return std::string(context.peer());
                   }));
  const auto peer = [&] { return client().call<std::string>("t.Peer.name"); };
  const Remote counter = make();
  const std::string first = peer();
  ASSERT_TRUE(eventually([&] { return peer() != first; }));
  EXPECT_EQ(counter.call_async<Remote>("child")->call<int>("add", 1), 2);
  EXPECT_EQ(std::ranges::distance(counter.stream<int>("count", 3)), 3);
}

TEST_F(Objects, AStoppingServerServesThemUntilTheLastIsReleased) {
  stop();
  options_.grace = 1min;
  start();
  const Client hasty = connect({.wait_for_server = 0s});
  Remote counter = hasty.call<Remote>("t.S.make");
  std::jthread stopper([this] { stop(); });
  ASSERT_TRUE(eventually([&] { return !hasty.call_async("t.S.alive").status().ok(); }));
  EXPECT_EQ(counter.call<int>("add", 1), 1);
  counter.reset();
  stopper.join();
  EXPECT_EQ(census_.alive, 0);
}

TEST_F(Objects, OneWhoseServerHasGoneSaysSoAndNewOnesWork) {
  stop();
  options_.grace = 10ms;
  start();
  const Remote lost = make();
  stop();
  start();
  EXPECT_TRUE(
      eventually([&] { return lost.call_async("add", 1).status().code() == Code::not_found; }));
  EXPECT_FAILURE(lost.call("add", 1),
                 "NOT_FOUND: the object was released when its connection ended");
  EXPECT_EQ(make(1).call<int>("add", 1), 2);
}

TEST_F(Objects, ThreadsThatMakePassChainAndDropAtRandomGetRightAnswers) {
  const auto work = [this](unsigned seed) {
    std::mt19937 random(seed);
    std::vector<std::pair<Remote, int>> held;
    for (int step = 0; step < 400; ++step) {
      if (held.size() < 2) held.emplace_back(*client().call_async<Remote>("t.S.make", step), step);
      auto& [remote, value] = held[random() % held.size()];
      switch (random() % 6) {
        case 0: ASSERT_EQ(remote.call<int>("add", 1), ++value); break;
        case 1: held.emplace_back(*remote.call_async<Remote>("child"), value + 1); break;
        case 2:
          (void)remote.call_async("add", 1);
          ++value;
          break;
        case 3: ASSERT_EQ(remote.call<int>("apply", [](int n) { return -n; }), -value); break;
        case 4: ASSERT_EQ(remote.call_async<int>("absorb", make(2)).get(), value += 2); break;
        default: held.erase(held.begin() + static_cast<long>(random() % held.size()));
      }
    }
  };
  std::vector<std::jthread> threads;
  for (unsigned seed = 0; seed < 4; ++seed) threads.emplace_back(work, seed);
}

}  // namespace
}  // namespace client_test
