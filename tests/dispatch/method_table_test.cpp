// What the instances of one class share, and what they do not.

#include <byname/dispatch/detail/catalog.hpp>

#include "dispatch/fixtures.hpp"

namespace byname {
namespace {

const detail::MethodTable* table_of(const Registry& registry, std::string_view name) {
  return &detail::catalog_of(registry)->find_service(name)->table();
}

TEST(MethodTable, IsBuiltOnceForAClassAndItsCopiesByRacingThreads) {
  const auto methods = adder_class();
  Registry registry;
  std::vector<std::jthread> racers;
  for (int i = 0; i < 4; ++i) {
    racers.emplace_back([&registry, i, methods] {
      registry.expose("t.A" + std::to_string(i), std::make_shared<Adder>(Adder{i}), methods);
    });
  }
  racers.clear();
  for (int i = 0; i < 4; ++i) {
    const std::string name = "t.A" + std::to_string(i);
    EXPECT_EQ(table_of(registry, name), table_of(registry, "t.A0"));
    const Handle add = registry.resolve(name + ".add_in_turn");
    EXPECT_EQ(add.as<Add>()(1, 2), 3 + i);
    EXPECT_EQ(add.signature().service, name);
    EXPECT_EQ(add.id(), handle_id(add.signature()));
  }
}

TEST(MethodTable, EachChangeToAClassReachesOnlyLaterInstances) {
  auto methods = Class<Adder>().def("fail", [](Adder&) { throw std::range_error("far"); });
  Registry registry;
  const auto expose = [&](const char* name) {
    registry.expose(name, std::make_shared<Adder>(), methods);
  };
  expose("t.First");
  methods.translate<std::range_error>(Code::out_of_range);
  expose("t.Translated");
  methods.def("get", [](Adder& self) { return self.bias; });
  expose("t.Defined");
  methods.inherit(adder_class());
  expose("t.Inherited");
  methods.doc("Adds.");
  expose("t.Documented");
  methods.require(role("admin"));
  expose("t.Guarded");

  EXPECT_EQ(registry.call("t.First.fail", {}).code(), Code::unknown);
  EXPECT_EQ(registry.call("t.Translated.fail", {}).code(), Code::out_of_range);
  EXPECT_EQ(table_of(registry, "t.Translated")->methods().size(), 1);
  EXPECT_EQ(table_of(registry, "t.Defined")->methods().size(), 2);
  EXPECT_EQ(table_of(registry, "t.Inherited")->methods().size(), 4);
  EXPECT_EQ(table_of(registry, "t.Inherited")->doc(), "");
  EXPECT_EQ(table_of(registry, "t.Documented")->doc(), "Adds.");
  const Caller guest{"guest", {}};
  EXPECT_NO_THROW(registry.resolve("t.Documented.get", &guest));
  EXPECT_THROW(registry.resolve("t.Guarded.get", &guest), Error);
}

TEST(MethodTable, AMistakeIsReportedUnderEachName) {
  const auto methods = Functions().def("f g", [] {});
  Registry registry;
  EXPECT_THAT(thrown_by([&] { registry.expose("one", methods); }), HasSubstr("one.f g: "));
  EXPECT_THAT(thrown_by([&] { registry.expose("two", methods); }), HasSubstr("two.f g: "));
}

TEST(MethodTable, WhatMethodsCapturedGoesWithTheLastInstanceThoughHandlesRemain) {
  auto captured = std::make_shared<int>(5);
  const std::weak_ptr<int> watch = captured;
  Registry registry;
  {
    const auto methods = Functions().def("get", [held = std::move(captured)] { return *held; });
    registry.expose("t.One", methods);
    registry.expose("t.Two", methods);
  }
  const Handle one = registry.resolve("t.One.get");
  const Handle two = registry.resolve("t.Two.get");
  registry.withdraw("t.One");
  EXPECT_EQ(two.as<int()>()(), 5);
  registry.withdraw("t.Two");
  EXPECT_TRUE(watch.expired());
  EXPECT_EQ(one.call({}).code(), Code::unimplemented);
}

TEST(MethodTable, AnIdFindsAMethodThatWasNeverLookedUpByName) {
  Registry earlier;
  earlier.expose("t.Adder", std::make_shared<Adder>(), adder_class());
  const std::uint64_t id = earlier.resolve("t.Adder.add").id();

  Registry registry;
  const detail::Catalog& catalog = *detail::catalog_of(registry);
  EXPECT_EQ(catalog.find(id), nullptr);
  registry.expose("t.Adder", std::make_shared<Adder>(), adder_class());
  const auto first = catalog.find(id);
  ASSERT_NE(first, nullptr);
  EXPECT_EQ(first, catalog.find("t.Adder.add"));
  registry.replace("t.Adder", std::make_shared<Adder>(), adder_class());
  const auto second = catalog.find(id);
  EXPECT_NE(second, first);
  EXPECT_EQ(second, catalog.find("t.Adder.add"));
  registry.withdraw("t.Adder");
  EXPECT_EQ(catalog.find(id), nullptr);
}

}  // namespace
}  // namespace byname
