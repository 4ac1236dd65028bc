// The examples of docs/exposing.md, live-changes.md, in-process.md and protobuf.md.

#include <byname/async.hpp>
#include <map>

#include "answers.hpp"

namespace lib {

struct Failure {
  bool temporary = false;
  bool is_temporary() const { return temporary; }
  std::string text() const { return "it broke"; }
};

template <class T>
struct Expected : std::optional<T> {
  Failure error() const { return {}; }
};

}  // namespace lib

#include <manual/exposing/result_hook.inc>

namespace exposing {

#include <manual/exposing/coroutine.inc>
#include <manual/exposing/inventory.inc>
#include <manual/exposing/writer.inc>

TEST(ExposingPage, CallersReachWhatIsDefined) {
#include <manual/exposing/expose.inc>
  EXPECT_EQ(answer(registry, "shop.Inventory.is_empty"), "true");
  EXPECT_EQ(answer(registry, "shop.Inventory.restock", R"({"sku":"A1"})"), "1");
  EXPECT_EQ(answer(registry, "shop.Inventory.restock", R"(["A1",4])"), "5");
  EXPECT_THAT(answer(registry, "shop.Inventory.count"), testing::StartsWith("UNIMPLEMENTED"));
  EXPECT_THROW(registry.expose("shop", std::make_shared<Inventory>(), methods),
               std::invalid_argument);

#include <manual/exposing/properties.inc>
  EXPECT_EQ(answer(registry, "home.Thermostat.set_target", R"({"value":18.5})"), "null");
  EXPECT_EQ(answer(registry, "home.Thermostat.get_target"), "18.5");
  EXPECT_EQ(answer(registry, "math.twice", R"({"arg1":4})"), "8");
}

class InventoryExample : public testing::Test {
 protected:
  /// Serves the methods as they now are.
  byname::Registry& served() {
    registry_.withdraw("shop.Inventory");
    registry_.expose("shop.Inventory", inventory, methods);
    return registry_;
  }
  std::string ask(const std::string& method, std::string arguments = "[]") {
    return answer(served(), "shop.Inventory." + method, std::move(arguments));
  }

  const std::shared_ptr<Inventory> inventory = std::make_shared<Inventory>();
  byname::Class<Inventory> methods;

 private:
  byname::Registry registry_;
};

using byname::arg;

TEST_F(InventoryExample, EachOverloadHasItsName) {
#include <manual/exposing/overloads.inc>
  inventory->restock("A1", 7);
  EXPECT_EQ(ask("count", R"(["A1"])"), "7");
  EXPECT_EQ(ask("count_skus"), "1");
}

TEST_F(InventoryExample, ErrorsHaveTheCodesThatTheyAreGiven) {
#include <manual/exposing/errors.inc>
#include <manual/exposing/translate.inc>
  methods.def("fail", [](Inventory&, bool temporary) { throw lib::Failure{temporary}; });
  inventory->restock("A1", 1);
  EXPECT_EQ(ask("order", R"(["A1"])"), "null");
  EXPECT_EQ(ask("order", R"(["A1"])"), "FAILED_PRECONDITION: sold out");
  EXPECT_THAT(ask("order", R"(["B2"])"), testing::StartsWith("NOT_FOUND"));
  EXPECT_EQ(ask("fail", "[true]"), "UNAVAILABLE: it broke");
  EXPECT_EQ(ask("fail", "[false]"), "INTERNAL: it broke");
}

TEST_F(InventoryExample, ALibrarysResultIsAValueOrAnError) {
  methods.def("expect", [](Inventory&, std::optional<int> n) { return lib::Expected<int>{n}; });
  EXPECT_EQ(ask("expect", "[3]"), "3");
  EXPECT_EQ(ask("expect", "[null]"), "FAILED_PRECONDITION: it broke");
}

TEST_F(InventoryExample, TheContextNamesTheCaller) {
#include <manual/exposing/context.inc>
  EXPECT_EQ(ask("whoami"), R"("nobody")");
  byname::TestServer server(served());
  EXPECT_EQ(answer(server.client_as({"ann", {}}), "shop.Inventory.whoami"), R"("ann")");
}

TEST_F(InventoryExample, ANumberIsPinnedAndAnOldNameKept) {
#include <manual/protobuf/numbers.inc>
  EXPECT_EQ(ask("restock", R"({"sku":"A1","count":2})"), "2");
  EXPECT_EQ(ask("restock", R"({"sku":"A1","amount":2})"), "4");

  std::uint32_t hash = 2166136261U;
  for (const char letter : std::string_view("count")) hash = (hash ^ letter) * 16777619U;
  const auto fields = served().resolve("shop.Inventory.restock").signature().request.fields();
  EXPECT_EQ(fields[0].number, 1U);
  EXPECT_EQ(fields[1].number, 20000 + hash % 242144);
}

TEST(ExposingPage, MethodsStream) {
  byname::Registry registry;
  registry.expose("t.S", byname::Functions().def("count_to", &count_to).def("shout", &shout));
  const byname::TestServer server(registry);
  const byname::Client client = server.client();

  std::vector<int> numbers;
  for (const int n : client.stream<int>("t.S.count_to", 3)) numbers.push_back(n);
  EXPECT_THAT(numbers, testing::ElementsAre(1, 2, 3));

  auto talk = client.open<std::string, std::string>("t.S.shout");
  talk.write("hello");
  EXPECT_EQ(talk.finish(), "hello!");
}

class Calculator : public testing::Test {
 protected:
  Calculator() {
    registry.expose("demo.Calculator",
                    byname::Functions().def("add", [](int a, int b) { return a + b; }));
  }

  byname::Registry registry;
};

TEST_F(Calculator, IsServedBesideAProgramsOwnLoop) {
  const char* const argv[] = {"app", "--listen=127.0.0.1:0", "--admin-listen=127.0.0.1:0",
                              "--mine"};
  const int argc = std::size(argv);
  std::string sum;
  const auto run_main_loop = [&](const auto& unknown, const auto& addresses) {
    EXPECT_THAT(unknown, testing::ElementsAre("--mine"));
    sum = answer(byname::Client(addresses.at(0)), "demo.Calculator.add", "[2,3]");
  };
#include <manual/exposing/server.inc>
  EXPECT_EQ(sum, "5");
}

TEST_F(Calculator, IsCalledInProcess) {
#include <manual/in-process/typed.inc>
  EXPECT_EQ(five, 5);
#include <manual/in-process/values.inc>
  EXPECT_EQ(sum, 5);
  EXPECT_EQ(a, 8);
}

TEST(LiveChangesPage, ServicesAreReplacedAndWithdrawn) {
  struct Sensor {
    explicit Sensor(std::string path) : device(std::move(path)) {}
    std::string read() const { return device; }
    std::string device;
  };
  byname::Registry registry;
#include <manual/live-changes/changes.inc>
  EXPECT_EQ(answer(registry, "plant.boiler.read"), R"("/dev/ttyS2")");
  EXPECT_THAT(answer(registry, "plant.roof.read"), testing::StartsWith("UNIMPLEMENTED"));
}

}  // namespace exposing
