#include <latch>

#include "dispatch/fixtures.hpp"

namespace byname {
namespace {

std::string mistake_in(const std::string& name, const Functions& functions) {
  Registry registry;
  registry.expose("a.b", Functions());
  return thrown_by([&] { registry.expose(name, functions); });
}

TEST(Registry, RefusesBadServiceNames) {
  EXPECT_THAT(mistake_in("a.b", {}), HasSubstr("already exposed"));
  EXPECT_THAT(mistake_in("a.b.c", {}), HasSubstr("under another's, and a.b is exposed"));
  EXPECT_THAT(mistake_in("a", {}), HasSubstr("under another's, and a.b is exposed"));
  EXPECT_THAT(mistake_in("x/y", {}), HasSubstr("identifiers joined by dots"));
  EXPECT_EQ(mistake_in("a.bc", {}), "nothing was thrown");
}

TEST(Registry, MistakesNameTheMethod) {
  const auto two = [](std::int8_t, const std::vector<int>&) {};
  const auto mistake = [&](const auto&... args) {
    return mistake_in("s", Functions().def("f", two, args...));
  };
  EXPECT_THAT(mistake(arg("a") = 300, arg("b")),
              HasSubstr("s.f: the default of \"a\" does not fit"));
  EXPECT_THAT(mistake(arg("a"), arg("b") = std::vector{1}), HasSubstr("s.f: arguments: \"b\""));
  EXPECT_THAT(mistake(arg("a").number(1), arg("b").number(1)), HasSubstr("field number 1"));
  EXPECT_THAT(mistake_in("s", Functions().def("f", two).def("f", [] {})),
              HasSubstr("s.f: defined twice"));
  EXPECT_THAT(mistake_in("s", Functions().def("f g", two)), HasSubstr("must be an identifier"));
}

TEST(Registry, RefusesANullObjectAndReplacingNothing) {
  Registry registry;
  EXPECT_THAT(thrown_by([&] { registry.expose("t", std::shared_ptr<Adder>(), adder_class()); }),
              HasSubstr("t: the object is null"));
  EXPECT_THAT(thrown_by([&] { registry.replace("t", Functions()); }), HasSubstr("not exposed"));
  EXPECT_FALSE(registry.withdraw("t"));
}

TEST(Registry, AWithdrawnObjectLivesUntilItsLastCallEnds) {
  std::latch entered(1);
  std::latch leave(1);
  auto adder = std::make_shared<Adder>(Adder{7});
  const std::weak_ptr<Adder> watch = adder;
  Registry registry;
  registry.expose("t.Slow", std::exchange(adder, nullptr),
                  Class<Adder>().def("get", [&](Adder& self) {
                    entered.count_down();
                    leave.wait();
                    return self.bias;
                  }));
  const std::jthread caller([&] { EXPECT_EQ(registry.resolve("t.Slow.get").as<long()>()(), 7); });
  entered.wait();
  EXPECT_TRUE(registry.withdraw("t.Slow"));
  EXPECT_EQ(registry.call("t.Slow.get", {}).code(), Code::unimplemented);
  EXPECT_FALSE(watch.expired());
  leave.count_down();
  EXPECT_TRUE(eventually([&] { return watch.expired(); }));
}

TEST(Registry, ALazyObjectIsBuiltOnceAndRetriedAfterAFailure) {
  std::atomic<int> attempts = 0;
  const auto factory = [&] {
    if (++attempts == 1) throw Error(Code::unavailable, "not yet");
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    return std::make_shared<Adder>();
  };
  Registry registry;
  registry.expose("t.Adder", factory, adder_class());
  const auto add = registry.resolve("t.Adder.add").as<Add>();
  EXPECT_EQ(attempts, 0);
  EXPECT_EQ(thrown_by([&] { add(1, 2); }), "not yet");
  std::vector<std::jthread> racers;
  for (int i = 0; i < 8; ++i) racers.emplace_back([&] { EXPECT_EQ(add(1, 2), 3); });
  racers.clear();
  EXPECT_EQ(attempts, 2);
}

struct Gauge : Labelled, Adder {
  std::string label() const override { return "gauge"; }
  const int serial = 9;
};

TEST(Registry, OneClassServesManyObjectsAndADerivedClassReusesIt) {
  const auto gauge_class = Class<Gauge>()
                               .inherit(adder_class().property("bias", &Adder::bias))
                               .def("label", &Labelled::label)
                               .property("serial", &Gauge::serial);
  Registry registry;
  registry.expose("t.One", std::make_shared<Gauge>(), gauge_class);
  registry.expose("t.Two", std::make_shared<Gauge>(), gauge_class);
  registry.call("t.One.set_bias", {Value::of(100L)}).check();
  EXPECT_EQ(registry.resolve("t.One.add").as<Add>()(1, 2), 103);
  EXPECT_EQ(registry.resolve("t.Two.get_bias").as<long()>()(), 0);
  EXPECT_EQ(registry.resolve("t.Two.label").as<std::string()>()(), "gauge");
  EXPECT_EQ(registry.resolve("t.Two.get_serial").as<int()>()(), 9);
  EXPECT_EQ(registry.call("t.Two.set_serial", {Value::of(1)}).code(), Code::unimplemented);
}

TEST(Registry, AnIdIsTheHashOfTheDocumentedText) {
  Registry registry;
  registry.expose("t.Adder", std::make_shared<Adder>(), adder_class());
  const Handle add = registry.resolve("t.Adder.add");
  EXPECT_EQ(canonical_text(add.signature()),
            "t.Adder.add struct(a=147020:int64,b=113925:int64) int64");
  EXPECT_EQ(add.id(), 701876825039212981U);
}

}  // namespace
}  // namespace byname
