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

  std::string label(int width = 10, const std::string& fill = "ab") {
    return std::to_string(width) + fill;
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
  EXPECT_EQ(served.client->call<std::string>("t.S.label", 1), "1ab");
  EXPECT_EQ(served.json("label"), R"("10ab")");
  EXPECT_EQ(served.json("label", R"({"width":2,"fill":null})"), R"("2ab")");
  EXPECT_EQ(served.json("label", R"([2,""])"), R"("2")");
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

struct Search {
  int count(std::vector<int> marks = {1, 2}, std::optional<int> more = 10, int extra = 100) {
    return marks.size() + more.value_or(0) + extra;
  }
  int find(int limit = 10, [[=byname::out]] int* total = nullptr) { return *total = limit; }
};

TEST(ReflectDefaults, DoNotReplaceAnEmptyListOrOptional) {
  const Served served(std::make_shared<Search>(), byname::reflect<Search>());
  EXPECT_EQ(served.client->call<int>("t.S.count", std::vector<int>(), std::optional<int>()), 100);
  EXPECT_EQ(served.json("count"), "100");
  EXPECT_EQ(served.json("count", "[[7],2,0]"), "3");
  EXPECT_THAT(served.client->list({"t.S.count"}).at(0).methods.at(0).signature,
              ::testing::ContainsRegex("^[^.]*extra: int32 = \\.\\.\\."));
}

TEST(ReflectDefaults, BeforeAnOutputAreRequired) {
  const Served served(std::make_shared<Search>(), byname::reflect<Search>());
  EXPECT_THAT(served.json("find", "{}"), HasSubstr(R"(missing argument "limit")"));
  EXPECT_EQ(served.json("find", "[3]"), R"({"result":3,"total":3})");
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

TEST(ReflectRoles, ThoseOfAClassCoverALaterDef) {
  const auto methods = byname::reflect<Safe>().def("dump", [](Safe&) { return 1; });
  EXPECT_THAT(method_in(methods, "dump").roles, ElementsAre("owner"));
}

struct Top {
  virtual int act() { return 1; }
  int look() { return 1; }
};
struct Hiding : virtual Top {
  [[=hidden]] int act() override { return 2; }
};
struct Overriding : virtual Top {
  int act() override { return 3; }
};
struct [[=byname::role("guard")]] Guarded : virtual Top {};
struct HiddenOneWay : Hiding, Guarded {};
struct OverriddenOneWay : Guarded, Overriding {};

TEST(ReflectClasses, KeepWhatAnyWayToAVirtualBaseHidesOrRequires) {
  const auto methods = byname::reflect<HiddenOneWay>();
  EXPECT_THAT(names_in(methods), ElementsAre("look"));
  EXPECT_THAT(method_in(methods, "look").roles, ElementsAre("guard"));
  EXPECT_THAT(names_in(byname::reflect<OverriddenOneWay>()), ElementsAre("look", "act"));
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

namespace bases {

using ::testing::ElementsAre, ::testing::UnorderedElementsAre;

struct Table {
  virtual ~Table() = default;
  int get() { return 1; }
  int drop() { return 1; }
  int left_out() { return 1; }
  virtual int clear() { return 1; }
  virtual int compact() { return 1; }
  virtual int overridden_and_left_out() { return 1; }
};

}  // namespace bases

template <>
struct byname::Describe<bases::Table> {
  static void describe(Object<bases::Table>& type) {
    type.inherit(reflect<bases::Table, only("get", "compact")>());
    type.def("drop", &bases::Table::drop, role("admin"));
    type.def("clear", &bases::Table::clear, role("admin"));
  }
};

namespace bases {

struct [[=byname::object]] Index : Table {
  [[=byname::doc("Empties it.")]] int clear() override { return 2; }
  [[=byname::hidden]] int compact() override { return 2; }
  int overridden_and_left_out() override { return 2; }
  [[=byname::named("search")]] virtual int find() { return 1; }
  int size = 0;
};
class [[=byname::object, =byname::role("staff")]] Sealed : public Index {
  int find() override { return 2; }
  int size = 0;
};

template <class T>
const byname::ClassInfo& methods_of() {
  return *byname::detail::class_of<T>().methods;
}

TEST(ReflectObjects, KeepTheRolesAndOmissionsOfABasesDescription) {
  const byname::ClassInfo& methods = methods_of<Index>();
  EXPECT_THAT(names_in(methods),
              UnorderedElementsAre("get", "drop", "clear", "search", "get_size", "set_size"));
  EXPECT_THAT(method_in(methods, "drop").roles, ElementsAre("admin"));
  EXPECT_THAT(method_in(methods, "clear").roles, ElementsAre("admin"));
}

TEST(ReflectObjects, DoNotInheritWhatTheyHide) {
  const byname::ClassInfo& methods = methods_of<Sealed>();
  EXPECT_THAT(names_in(methods), UnorderedElementsAre("get", "drop", "clear"));
  EXPECT_THAT(method_in(methods, "drop").roles, ElementsAre("admin", "staff"));
  EXPECT_THAT(method_in(methods, "clear").roles, ElementsAre("admin", "staff"));
}

}  // namespace bases

TEST(ReflectMembers, DescribesAClassThatIsNoAggregate) {
  EXPECT_EQ(byname::type_of<shop::Constructed>().fields()[0].name, "number");
}
