#include <complex>
#include <latch>
#include <thread>

#include "samples.hpp"

namespace samples {

struct Left {
  int left = 1;
};
BOOST_DESCRIBE_STRUCT(Left, (), (left))
struct Right {
  double right = 2;
};
BOOST_DESCRIBE_STRUCT(Right, (), (right))
struct Both : Left, Right {
  virtual ~Both() = default;
  std::string own = "own";
};
BOOST_DESCRIBE_STRUCT(Both, (Left, Right), (own))

struct Duration {
  int days = 0;
};
BOOST_DESCRIBE_STRUCT(Duration, (), (days))

struct Raced {
  std::map<int, std::vector<Raced>> nested;
};
BOOST_DESCRIBE_STRUCT(Raced, (), (nested))

template <class Count>
struct Reader {
  std::string read(Count count) const { return std::string(count, 'x'); }
};
struct File : Reader<int> {
  void close() {}
};

}  // namespace samples

template <class Count>
struct byname::Describe<samples::Reader<Count>> {
  using T = samples::Reader<Count>;
  static void describe(Struct<T>& type) { type.methods(Class<T>().def("read", &T::read)); }
};
template <>
struct byname::Describe<samples::File> {
  using T = samples::File;
  static void describe(Struct<T>& type) {
    type.methods(Class<T>().def("close", &T::close).def("read", &T::read, arg("count")));
  }
};

namespace samples {

TEST(Type, NamesAreFreeOfCompilerSpelling) {
  EXPECT_EQ(type_of<void>().name(), "void");
  EXPECT_EQ(type_of<unsigned short>().name(), "uint16");
  EXPECT_EQ(type_of<long long>().name(), "int64");
  EXPECT_EQ(type_of<std::string_view>().name(), "string");
  EXPECT_EQ(type_of<std::vector<std::uint8_t>>().name(), "bytes");
  EXPECT_EQ(type_of<std::span<const std::byte>>().name(), "bytes");
  EXPECT_EQ(type_of<std::span<const float>>().name(), "list<float>");
  EXPECT_EQ((type_of<std::array<bool, 3>>().name()), "list<bool, 3>");
  EXPECT_EQ((type_of<std::map<Colour, std::deque<Item>>>().name()),
            "map<samples::Colour, list<samples::Item>>");
  EXPECT_EQ(type_of<std::shared_ptr<const Item>>().name(), "optional<samples::Item>");
  EXPECT_EQ(type_of<std::complex<double>>().name(), "tuple<double, double>");
  EXPECT_EQ(type_of<std::chrono::sys_seconds>().name(), "timestamp");
  EXPECT_EQ(type_of<std::chrono::minutes>().name(), "duration");
}

TEST(Type, IsComparedByIdentityAndIgnoresConst) {
  EXPECT_EQ(type_of<Item>(), type_of<const Item>());
  EXPECT_EQ(type_of<std::vector<Item>>().element(), type_of<Item>());
  EXPECT_NE(type_of<std::string>(), type_of<std::string_view>());
}

TEST(Type, GivesSizeAlignmentAndParts) {
  using Row = std::array<Item, 4>;
  EXPECT_EQ(type_of<Row>().size(), sizeof(Row));
  EXPECT_EQ(type_of<Row>().alignment(), alignof(Row));
  EXPECT_EQ(type_of<Row>().length(), 4U);
  EXPECT_EQ((type_of<std::map<int, Item>>().key()), type_of<int>());
  EXPECT_EQ(type_of<Sign>().element(), type_of<std::int8_t>());
  EXPECT_FALSE(type_of<int>().element());
}

TEST(Type, ListsBasesMembersFirstAtTheirOffsets) {
  Both both;
  const Value value = Value::of(both);
  EXPECT_THAT(field_names(value.type()), ElementsAre("left", "right", "own"));
  EXPECT_EQ(value.field("left")->address(), &both.left);
  EXPECT_EQ(value.field("right")->address(), &both.right);
  EXPECT_EQ(value.field("own")->address(), &both.own);
}

TEST(Type, RecursiveStructRefersToItself) {
  const Type tree = type_of<std::unique_ptr<Tree>>().element();
  EXPECT_EQ(tree.find_field("children")->type.element(), tree);
  EXPECT_EQ(tree.find_field("next")->type.name(), "optional<samples::Tree>");
  EXPECT_EQ(tree.find_field("nex"), nullptr);
}

TEST(Type, RacingThreadsSeeOneCompleteType) {
  std::array<std::string, 4> names;
  std::latch start(names.size());
  std::vector<std::jthread> threads;
  for (std::string& name : names) {
    threads.emplace_back([&] {
      start.arrive_and_wait();
      name = type_of<std::vector<Raced>>().element().fields()[0].type.name();
    });
  }
  threads.clear();
  EXPECT_THAT(names, testing::Each("map<int32, list<samples::Raced>>"));
}

TEST(Type, AlternativesAreNamedForTheirTypesAndNumberedWhereTheyClash) {
  using Choice = std::variant<std::monostate, Item, int, std::vector<int>, std::set<bool>, Duration,
                              std::chrono::seconds>;
  EXPECT_THAT(field_names(type_of<Choice>()),
              ElementsAre("none", "Item", "int32", "list_4", "list_5", "Duration_6", "duration_7"));
}

TEST(Type, BuilderGivesNamesDocsTagsAndNumbers) {
  const Type type = type_of<Account>();
  EXPECT_EQ(type.data().wire_name, "auth.v1.Account");
  EXPECT_EQ(type.data().doc, "Someone who signs in.");
  EXPECT_EQ(type.find_field("login")->tag("db"), "user_name");
  EXPECT_EQ(type.find_field("login")->tag("json"), "");
  EXPECT_EQ(type.find_field("key")->doc, "Secret.");
  EXPECT_EQ(type.find_field("key")->type.kind(), Kind::string);
  EXPECT_EQ(type.find_field("key")->wire_type.kind(), Kind::bytes);
  EXPECT_TRUE(type.find_field("age")->implicit_presence);
  EXPECT_FALSE(type.find_field("login")->implicit_presence);
  EXPECT_EQ(type_of<Mode>().enumerators()[0].doc, "May read.");
}

TEST(Type, ConvertedTypeTravelsAsItsWireType) {
  EXPECT_EQ(type_of<Even>().kind(), Kind::converted);
  EXPECT_EQ(type_of<Even>().wire(), type_of<int>());
  Even even(2);
  int wire = 3;
  const auto& access = type_of<Even>().access<byname::ConvertAccess>();
  EXPECT_THROW(access.from_wire(&wire, &even), std::invalid_argument);
  access.to_wire(&even, &wire);
  EXPECT_EQ(wire, 2);
}

TEST(Type, ImplementsNeedsEachMethodWithTheSameTypes) {
  const Type file = type_of<File>();
  EXPECT_EQ(file.methods()[0].name, "close");
  EXPECT_EQ(file.find_method("read")->result, type_of<std::string>());
  EXPECT_EQ(file.find_method("write"), nullptr);
  EXPECT_TRUE(file.implements(type_of<Reader<int>>()));
  EXPECT_FALSE(file.implements(type_of<Reader<short>>()));
  EXPECT_FALSE(type_of<Reader<int>>().implements(file));
  EXPECT_FALSE(file.implements(Type()));
}

TEST(Type, KnowsWhetherItBorrowsAndIsComparable) {
  EXPECT_TRUE(type_of<std::vector<std::string_view>>().borrows());
  EXPECT_FALSE(type_of<Tree>().borrows());
  EXPECT_TRUE(type_of<Tree>().comparable());
  EXPECT_FALSE(type_of<std::optional<Opaque>>().comparable());
}

}  // namespace samples
