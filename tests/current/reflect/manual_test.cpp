// The examples of docs/reflect.md, but for those that serve Xapian.

#include <byname/testing.hpp>
#include <map>
#include <mutex>

#include "served.hpp"

using Page = std::pair<int, int>;
using Row = int;

class Circle {
 public:
  Circle() = default;
  int radius = 0;
};

// Keep this order.
#include <manual/reflect/inventory.inc>
// Keep this order.
#include <manual/reflect/annotations.inc>
#include <manual/reflect/defaults.inc>
#include <manual/reflect/members.inc>
#include <manual/reflect/object.inc>

Item Warehouse::find(int id) const { return {"by id", id}; }
Item Warehouse::find(const std::string& sku) const { return {sku, 0}; }
bool Warehouse::take(const std::string& /*sku*/, int& left) {
  left = 4;
  return true;
}
Page Catalogue::list(int size, int start) { return {size, start}; }
Page Catalogue::browse(int size, int start) { return {size, start}; }
std::vector<Row> Statement::fetch(int rows) { return {rows}; }

namespace {

TEST(ReflectPage, AClassIsServedWithNoGlue) {
  Served served(std::make_shared<Catalogue>(), byname::reflect<Catalogue>());
  byname::Registry& registry = served.registry;
#include <manual/reflect/expose.inc>
  EXPECT_EQ(served.json_at("shop.Inventory.restock", R"({"sku":"A1"})"), "1");
  EXPECT_EQ(served.json_at("shop.Inventory.find", R"(["A1"])"), R"({"sku":"A1","count":1})");
}

TEST(ReflectPage, AnnotationsRenameHideAndRestrict) {
  byname::Registry registry;
  registry.expose("t.S", std::make_shared<Warehouse>(), byname::reflect<Warehouse>());
  byname::TestServer server(registry);
  const auto ask = [staff = server.client_as({"ann", {"staff"}})](auto name, std::string json) {
    return staff.template call<byname::Json>(name, byname::Json{std::move(json)}).text;
  };
  EXPECT_EQ(ask("t.S.find_by_id", "[7]"), R"({"sku":"by id","count":7})");
  EXPECT_EQ(ask("t.S.find_by_sku", R"({"code":"A1"})"), R"({"sku":"A1","count":0})");
  EXPECT_EQ(ask("t.S.take", R"(["A1"])"), R"({"result":true,"left":4})");
  EXPECT_THROW(ask("t.S.lock", "[]"), byname::Error);
  EXPECT_THROW(server.client().call("t.S.find_by_id", 7), byname::Error);
}

TEST(ReflectPage, OnlyARepeatedDefaultCanBeSkipped) {
  const Served served(std::make_shared<Catalogue>(), byname::reflect<Catalogue>());
  for (const char* method : {"list", "browse"}) {
    EXPECT_EQ(served.json(method, "{}"), "[20,0]");
    EXPECT_EQ(served.json(method, R"({"size":5})"), "[5,0]");
  }
  EXPECT_THAT(served.json("list", R"({"start":40})"), ::testing::HasSubstr("size"));
  EXPECT_EQ(served.json("browse", R"({"start":40})"), "[20,40]");
}

TEST(ReflectPage, AClassTravelsAsAStructOrStaysAsAnObject) {
  const Served served(std::make_shared<Catalogue>(),
                      byname::Class<Catalogue>()
                          .def("echo", [](Catalogue&, const Circle& circle) { return circle; })
                          .def("prepare", [](Catalogue&) { return Statement(); }));
  EXPECT_EQ(served.json("echo", R"([{"radius":2}])"), R"({"radius":2})");
  EXPECT_EQ(served.json_at("sql.Statement.fetch", "[" + served.json("prepare") + "]"), "[100]");
}

}  // namespace
