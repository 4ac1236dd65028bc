// What one change, or one unknown name, costs among many objects.

#include <byname/dispatch/detail/catalog.hpp>

#include "dispatch/fixtures.hpp"

namespace byname {
namespace {

class ManyObjects : public testing::Test {
 protected:
  static constexpr int count = 2000;

  static std::string sensor(int number) { return "plant.Sensor" + std::to_string(number); }

  ManyObjects() {
    const auto methods =
        Functions().def("read", [] {}).def("calibrate", [] {}).def("wipe", [] {}, role("admin"));
    for (int i = 0; i < count; ++i) registry_.expose(sensor(i), methods);
    registry_.expose("demo.Calculator", std::make_shared<Adder>(), adder_class());
    registry_.expose("plant.Secret", Functions().def("open", [] {}, role("admin")));
  }

  /// How many lookups it takes to read every sensor.
  std::int64_t read_all() const {
    const auto& lookups = detail::thread_state().dispatches[1];
    const std::int64_t before = lookups.get();
    for (int i = 0; i < count; ++i) registry_.call(sensor(i) + ".read", {}).check();
    return lookups.get() - before;
  }

  std::string refusal_of(std::string_view name) const {
    const Caller guest{"guest", {}};
    return thrown_by([&] { registry_.resolve(name, &guest); });
  }

  Registry registry_;
};

TEST_F(ManyObjects, AChangeDropsNoOtherKeptHandle) {
  EXPECT_EQ(read_all(), count);
  registry_.expose("plant.Pump", Functions().def("start", [] {}));
  registry_.call("plant.Pump.start", {}).check();
  registry_.withdraw("plant.Pump");
  Registry other;
  other.expose("t.F", Functions().def("f", [] {}));
  other.call("t.F.f", {}).check();
  EXPECT_EQ(read_all(), 0);
  registry_.replace(sensor(7), Functions().def("read", [] {}));
  EXPECT_EQ(read_all(), 1);
}

TEST_F(ManyObjects, KeptHandlesOfWithdrawnOnesDoNotPileUp) {
  std::vector<std::weak_ptr<const detail::Service>> records;
  for (int i = 0; i < count; ++i) {
    registry_.call(sensor(i) + ".read", {}).check();
    records.push_back(detail::catalog_of(registry_)->find_service(sensor(i)));
    registry_.withdraw(sensor(i));
  }
  EXPECT_LE(std::ranges::count(records, false, [](const auto& kept) { return kept.expired(); }), 4);
}

TEST_F(ManyObjects, ASlipAnywhereInANameIsMended) {
  for (const char* slip :
       {"plant.Sensor1234.raed", "plant.Snesor1234.read", "palnt.Sensor1234.read",
        "plant.sensor1234.read", "PLANT.SENSOR1234.READ", "Sensor1234.read", "lant.Sensor1234.read",
        "plant.Sensor1234read", "plant.Sensor1234/read", "plant.Sensor1234.reads"}) {
    EXPECT_THAT(refusal_of(slip), HasSubstr("mean \"plant.Sensor1234.read\"?")) << slip;
  }
  EXPECT_THAT(refusal_of("add"), HasSubstr("mean \"demo.Calculator.add\"?"));
}

TEST_F(ManyObjects, NoSuggestionShowsAHiddenMethod) {
  for (const char* name : {"plant.Sensor12.wipe", "plant.Sensor12.wpie", "wipe", "open",
                           "plant.Secret.opne", "Secret.open"}) {
    const std::string refusal = refusal_of(name);
    EXPECT_THAT(refusal.substr(std::min(refusal.find(';'), refusal.size())),
                testing::Not(testing::ContainsRegex("wipe|Secret")));
  }
}

TEST_F(ManyObjects, AnUnknownNameIsComparedWithFew) {
  int looked_at = 0;
  detail::catalog_of(registry_)->methods_like(
      "plant.Sensor1234.raed", [&](const detail::Binding&) { return ++looked_at > 0; });
  EXPECT_LT(looked_at, 30);
}

}  // namespace
}  // namespace byname
