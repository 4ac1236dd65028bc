#include <boost/asio/post.hpp>
#include <byname/async.hpp>

#include "served.hpp"

namespace shop {

using byname::arg, byname::doc, byname::hidden, byname::named;
using ::testing::ElementsAre, ::testing::HasSubstr;
namespace asio = boost::asio;

enum class Size { small, large [[=named("big"), =doc("Needs a van.")]], internal [[=hidden]] };
enum class [[=byname::flags]] Care { fragile = 1, cold = 2 };

struct Tagged {
  std::string sku;
};
struct [[=doc("One line of stock."), =named("shop.v1.Item")]] Item : Tagged {
  [[=byname::was("amount")]] std::int64_t count = 3;
  [[=byname::number(7), =byname::bytes]] std::string code;
  [[=hidden]] void* cache = nullptr;
  Size size = Size::small;
  Care care{};
  std::vector<Item> parts;
};

class [[=byname::object, =named("shop.Cart")]] Cart {
 public:
  int add(int count = 1) { return count_ += count; }

 private:
  int count_ = 0;
};
class [[=byname::object]] GiftCart : public Cart {
 public:
  bool wrapped() const { return true; }
};

class Counted {
 public:
  virtual ~Counted() = default;
  int inherited() const { return 7; }
  int shadowed() const { return 1; }
  [[=byname::role("admin"), =byname::concurrent]] virtual int reset() { return 1; }
  virtual int made_private() { return 1; }
};

class [[=doc("What is in stock.")]] Inventory : public Counted {
 public:
  std::int64_t restock(const std::string& sku, std::int64_t count = 1) {
    return sku.size() * count;
  }
  [[=doc("Looks one item up."), =byname::concurrent, =byname::read_only]] Item find(
      [[=doc("Its code."), =byname::was("id")]] const std::string& sku) const {
    Item found;
    found.sku = sku;
    return found;
  }
  Item echo(Item item) { return item; }

  std::string label(int width = 10, const std::string& fill = "ab", std::vector<int> marks = {}) {
    return std::to_string(width) + fill + std::to_string(marks.size());
  }
  int page([[=byname::default_value(20)]] int size, int start = 0) { return size + start; }
  const std::string& lookup(const std::string& fallback = std::string(40, 'x')) { return fallback; }

  [[=named("price_by_id")]] int price(int id) { return id; }
  [[=named("price_by_sku")]] int price(const std::string& sku) { return sku.size(); }
  [[=hidden]] int price(void*) { return 0; }
  static int twice(int number = 4) noexcept { return 2 * number; }
  int shadowed(int extra) const { return 2 + extra; }
  int reset() override { return 2; }
  int explicitly(this const Inventory& self, int more) { return self.limit + more; }
  bool split(int number, [[=byname::out]] int& half, [[=byname::inout]] int* total) {
    *total += half = number / 2;
    return true;
  }

  void scan(int count, byname::Context&, byname::Writer<int>& out) const {
    for (int i = 0; i < count; ++i) out.write(i);
  }
  asio::awaitable<std::string> later(const std::string& text = std::string(40, 'y')) {
    co_await asio::post(co_await asio::this_coro::executor, asio::use_awaitable);
    co_return text;
  }
  asio::awaitable<void> count_up(byname::Sink<int> out, int to = 2) {
    for (int i = 1; i <= to; ++i) co_await out.write(i);
  }

  [[=byname::independent]] std::unique_ptr<GiftCart> cart() { return std::make_unique<GiftCart>(); }
  [[=byname::borrowed]] Cart& own_cart() { return cart_; }
  int fill(Cart* cart = nullptr, std::function<void(int)> report = {}) {
    return cart != nullptr ? cart->add(5) : report ? 1 : -1;
  }

  int limit = 100;
  [[=byname::read_only]] std::string owner = "ann";
  bool operator==(const Inventory&) const { return true; }
  void gone() = delete;

 private:
  int made_private() override { return 2; }
  Cart cart_;
};

class Reflect : public ::testing::Test {
 protected:
  const byname::Class<Inventory> methods = byname::reflect<Inventory>();
  Served served{std::make_shared<Inventory>(), methods};
};

TEST_F(Reflect, ServesWhatACallerCouldNameInCppAndNothingElse) {
  EXPECT_THAT(names_in(methods),
              ElementsAre("inherited", "restock", "find", "echo", "label", "page", "lookup",
                          "price_by_id", "price_by_sku", "twice", "shadowed", "reset", "explicitly",
                          "split", "scan", "later", "count_up", "cart", "own_cart", "fill",
                          "get_limit", "set_limit", "get_owner"));
  EXPECT_EQ(served.json("inherited"), "7");
  EXPECT_EQ(served.json("shadowed", R"({"extra":1})"), "3");
  EXPECT_EQ(served.json("price_by_sku", R"(["abc"])"), "3");
  EXPECT_EQ(served.json("twice", "[5]"), "10");
  EXPECT_EQ(served.json("set_limit", "[5]"), "null");
  EXPECT_EQ(served.json("explicitly", R"({"more":1})"), "6");
  EXPECT_EQ(served.json("split", R"({"number":9,"total":1})"),
            R"({"result":true,"half":4,"total":5})");
}

TEST_F(Reflect, GivesTheIdsThatDefWould) {
  const Served by_hand(
      std::make_shared<Inventory>(),
      byname::Class<Inventory>()
          .def("restock", &Inventory::restock, arg("sku"), arg("count") = 1)
          .def("find", &Inventory::find, arg("sku").was("id"))
          .def("fill", &Inventory::fill, arg("cart") = nullptr, arg("report") = nullptr)
          .def("price_by_id", byname::overload<int>(&Inventory::price), arg("id"))
          .property("limit", &Inventory::limit));
  for (const char* name :
       {"t.S.restock", "t.S.find", "t.S.fill", "t.S.price_by_id", "t.S.set_limit"}) {
    EXPECT_EQ(served.registry.resolve(name).id(), by_hand.registry.resolve(name).id()) << name;
  }
}

TEST_F(Reflect, ReadsAnnotations) {
  const byname::Method find = method_in(methods, "find");
  EXPECT_EQ(methods.doc(), "What is in stock.");
  EXPECT_EQ(find.doc, "Looks one item up.");
  EXPECT_TRUE(find.concurrent && find.read_only);
  EXPECT_EQ(find.parameters[0].field.doc, "Its code.");
  EXPECT_TRUE(method_in(methods, "cart").independent);
  EXPECT_TRUE(method_in(methods, "own_cart").borrowed);
}

TEST_F(Reflect, AnOverrideKeepsItsRoleButNotItsPromiseOfThreadSafety) {
  EXPECT_THAT(method_in(methods, "reset").roles, ElementsAre("admin"));
  EXPECT_FALSE(method_in(methods, "reset").concurrent);
}

TEST_F(Reflect, AggregatesAndEnumsNeedNoDescription) {
  EXPECT_EQ(served.json("echo", R"([{"sku":"a","code":"YQ==","size":"big","care":["cold"]}])"),
            R"({"sku":"a","count":3,"code":"YQ==","size":"big","care":["cold"],"parts":[]})");
  EXPECT_THAT(served.json("echo", R"([{"size":"internal"}])"), HasSubstr("one of small, big)"));
  const byname::Type item = byname::type_of<Item>();
  EXPECT_EQ(item.data().wire_name, "shop.v1.Item");
  EXPECT_EQ(item.find_field("code")->number, 7U);
  EXPECT_THAT(item.find_field("count")->former_names, ElementsAre("amount"));
}

TEST_F(Reflect, TheCompilerSuppliesDefaultArgumentsInEveryFormat) {
  EXPECT_EQ(served.client->call<std::int64_t>("t.S.restock", "abc"), 3);
  EXPECT_EQ(served.client->call<std::int64_t>("t.S.restock", "abc", 0), 0);
  EXPECT_EQ(served.client->call<std::string>("t.S.label", 1), "1ab0");
  EXPECT_EQ(served.json("label"), R"("10ab0")");
  EXPECT_EQ(served.json("label", R"({"width":2,"fill":null})"), R"("2ab0")");
  EXPECT_EQ(served.json("label", R"([2,"",[1]])"), R"("21")");
  EXPECT_EQ(served.json("twice"), "8");
  EXPECT_EQ(served.json("page", R"({"start":1})"), "21");
  EXPECT_EQ(served.json("fill"), "-1");

  EXPECT_EQ(served.client->list({"t.S.page"}).at(0).methods.at(0).signature,
            "page(size: int32 = 20, start: int32 = ...) -> int32");

  std::string sku = "abcd";
  std::int64_t total = 0;
  served.registry.call("t.S.restock", {byname::Value::of(sku)}, byname::Value::of(total)).check();
  EXPECT_EQ(total, 4);
}

TEST_F(Reflect, ADefaultInTheMiddleIsRefusedRatherThanGuessed) {
  EXPECT_THAT(served.json("label", R"({"fill":"z"})"),
              HasSubstr("width: it can be left out only together with the arguments after it"));
}

TEST_F(Reflect, ADefaultThatIsATemporaryLastsLongEnough) {
  EXPECT_EQ(served.client->call<std::string>("t.S.lookup"), std::string(40, 'x'));
  EXPECT_EQ(served.client->call<std::string>("t.S.later"), std::string(40, 'y'));
}

TEST_F(Reflect, ServesStreams) {
  std::vector<int> items;
  for (const int item : served.client->stream<int>("t.S.scan", 2)) items.push_back(item);
  for (const int item : served.client->stream<int>("t.S.count_up")) items.push_back(item);
  EXPECT_THAT(items, ElementsAre(0, 1, 1, 2));
}

TEST_F(Reflect, AMarkedClassTravelsAsAReference) {
  const std::string cart = served.json("cart");
  EXPECT_EQ(served.json_at("shop.GiftCart.wrapped", "[" + cart + "]"), "true");
  EXPECT_EQ(served.json_at("shop.GiftCart.add", "[" + cart + "]"), "1");
  EXPECT_EQ(served.json("fill", "[" + cart + "]"), "6");
  EXPECT_EQ(served.json_at("shop.Cart.add", "[" + cart + ",2]"), "8");
}

struct [[=byname::role("clerk")]] Till {
  int open() { return 1; }
};
struct [[=byname::role("owner")]] Safe : Till {
  int empty() { return 1; }
};

TEST(ReflectRoles, ThoseOfAClassApplyToAllThatItServes) {
  const auto methods = byname::reflect<Safe>();
  EXPECT_THAT(method_in(methods, "open").roles, ElementsAre("clerk", "owner"));
  EXPECT_THAT(method_in(methods, "empty").roles, ElementsAre("owner"));
}

struct Root {
  int shared() { return 1; }
};
struct Left : virtual Root {};
struct Right : virtual Root {};
template <class T>
struct Crate : Left, Right, private Till {
  auto deduced(T value) { return value; }
  T only_for_floats() requires std::floating_point<T> { return 0; }
  const T fixed{};
};

TEST(ReflectClasses, MayBeTemplatesWithVirtualAndPrivateBases) {
  const auto methods = byname::reflect<Crate<int>>();
  EXPECT_THAT(names_in(methods), ElementsAre("shared", "deduced", "get_fixed"));
  EXPECT_EQ(Served(std::make_shared<Crate<int>>(), methods).json("shared"), "1");
}

struct Constructed {
  Constructed() : number(4) {}
  int number;
};

}  // namespace shop

template <>
struct byname::Describe<shop::Constructed> {
  static void describe(Struct<shop::Constructed>& type) { reflect_members(type); }
};

TEST(ReflectMembers, DescribesAClassThatIsNoAggregate) {
  EXPECT_EQ(byname::type_of<shop::Constructed>().fields()[0].name, "number");
}
