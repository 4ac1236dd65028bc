// Describing a few services gives the same files as describing them all.

#include <gmock/gmock.h>

#include <byname/dispatch.hpp>
#include <byname/schema/descriptors.hpp>
#include <byname/services/schema_index.hpp>
#include <random>

namespace shop {

struct Item {
  int count = 0;
};
BOOST_DESCRIBE_STRUCT(Item, (), (count))

struct Order {
  std::vector<Item> items;
};
BOOST_DESCRIBE_STRUCT(Order, (), (items))

struct TillAddRequest {
  bool urgent = false;
};
BOOST_DESCRIBE_STRUCT(TillAddRequest, (), (urgent))

struct RivalItem {
  std::string label;
};

}  // namespace shop

template <>
struct byname::Describe<shop::RivalItem> {
  static void describe(Struct<shop::RivalItem>& type) {
    type.name("shop.Item");
    type.field("label", &shop::RivalItem::label);
  }
};

namespace byname::detail {
namespace {

using ServiceList = std::vector<std::shared_ptr<const Service>>;

Descriptors describe_for(const ServiceList& services, const Caller* caller) {
  std::vector<ServiceSchema> schemas;
  for (const auto& service : services) {
    ServiceSchema schema{service->name(), {}, {}};
    for (const auto& binding : service->bindings()) {
      if (binding->allows(caller)) schema.methods.push_back(&binding->signature);
    }
    if (!schema.methods.empty()) schemas.push_back(std::move(schema));
  }
  return Descriptors(schemas);
}

TEST(SchemaIndex, FindsAllThatBearsOnANameWhateverClashesAndChanges) {
  const std::vector<std::string> names{"shop.Till",       "shop.TillAdd", "shop.till",  "shop.Item",
                                       "shop.Order.Desk", "shop.order",   "other.Till", "Bare"};
  const std::array classes{
      Functions().def("add", [](int) {}).def("add_one", [](int) {}),
      Functions().def("one", [](const shop::Item&) {}),
      Functions().def("one", [](const shop::Order&) {}).def("add", [](shop::TillAddRequest) {}),
      Functions().def("one", [] { return shop::RivalItem(); }),
      Functions().def("add", [](int) {}).def("one", [](const shop::RivalItem&) {}, role("admin"))};
  std::vector<std::string> symbols = names;
  symbols.insert(symbols.end(), {"shop.Item_2", "shop.Order", "shop.Order_2", ".shop.Item.count",
                                 "shop.TillAddRequest", "shop.TillAddRequest_2", "shop.Till.add",
                                 "shop.TillAddOneRequest_2"});
  const Caller admin{"root", {"admin"}};
  Registry registry;
  const Registry no_built_ins;
  SchemaIndex index(*detail::catalog_of(registry), *detail::catalog_of(no_built_ins));
  std::mt19937 random(1);
  for (int change = 0; change < 40; ++change) {
    const std::string& name = names[random() % names.size()];
    registry.withdraw(name);
    if (random() % 4 != 0) registry.expose(name, classes[random() % classes.size()]);
    const Caller* caller = change % 2 == 0 ? &admin : nullptr;
    const Descriptors whole = describe_for(detail::catalog_of(registry)->services(), caller);
    for (const std::string& symbol : symbols) {
      ASSERT_EQ(describe_for(index.services_for(symbol, caller), caller).files_for_symbol(symbol),
                whole.files_for_symbol(symbol))
          << symbol << " after change " << change;
    }
    for (const char* file : {"shop/Item.proto", "shop/Order_2.proto", "shop/till_2.proto"}) {
      ASSERT_EQ(describe_for(index.services_for(file, caller), caller).files_for_name(file),
                whole.files_for_name(file))
          << file << " after change " << change;
    }
  }
}

TEST(SchemaIndex, NeedsFewOfManyObjectsAlsoAfterMoreChangesThanAreRemembered) {
  Registry registry;
  const Registry no_built_ins;
  SchemaIndex index(*detail::catalog_of(registry), *detail::catalog_of(no_built_ins));
  const auto methods = Functions().def("put", [](const shop::Order&) {});
  registry.expose("shop.Gone", methods);
  ASSERT_EQ(index.services_for("shop.Gone", nullptr).size(), 1);
  registry.withdraw("shop.Gone");
  for (int i = 0; i < 4200; ++i) registry.expose("shop.Shelf" + std::to_string(i), methods);
  const ServiceList needed = index.services_for("shop.Shelf4199.put", nullptr);
  EXPECT_LE(needed.size(), 40);
  EXPECT_EQ(describe_for(needed, nullptr).files_for_symbol("shop.Shelf4199.put").size(), 3);
}

}  // namespace
}  // namespace byname::detail
