#include <byname/reflection/names.hpp>

#include "samples.hpp"

namespace samples {

/// A struct whose description is a lambda, so that each mistake takes one line.
template <auto describe>
struct Drafted {
  int a = 0;
  int b = 0;
  std::vector<int> filled{1};
};

struct Throwing {
  Throwing() { throw std::runtime_error("no licence"); }
  int a = 0;
};
BOOST_DESCRIBE_STRUCT(Throwing, (), (a))

enum class Huge : std::uint64_t { all = UINT64_MAX };
BOOST_DESCRIBE_ENUM(Huge, all)

class Sealed {
  std::int64_t cents_ = 0;
  BOOST_DESCRIBE_CLASS(Sealed, (), (), (), (cents_))
};

/// Holds itself through a conversion, with no struct between.
struct Outline {
  std::string title;
  std::vector<Outline> parts;
};

}  // namespace samples

template <>
struct byname::Convert<samples::Outline> {
  using Wire = std::pair<std::string, std::vector<samples::Outline>>;
  static Wire to_wire(const samples::Outline& outline) { return {outline.title, outline.parts}; }
  static samples::Outline from_wire(Wire wire) {
    return {std::move(wire.first), std::move(wire.second)};
  }
};

template <auto draft>
struct byname::Describe<samples::Drafted<draft>> {
  using T = samples::Drafted<draft>;
  static void describe(Struct<T>& type) { draft(type, &T::a, &T::b, &T::filled); }
};

namespace samples {

/// What `check_wire_type` says of `T` inside a list, after the type's name.
template <class T>
std::string mistake_of() {
  const std::string text(check_wire_type(type_of<std::vector<T>>()).message());
  const std::string start = type_of<T>().name() + ": ";
  return text.starts_with(start) ? text.substr(start.size()) : "no type is named in: " + text;
}

#define MISTAKE_OF(...)                                                             \
  (mistake_of<Drafted<[](auto& t, [[maybe_unused]] auto a, [[maybe_unused]] auto b, \
                         [[maybe_unused]] auto filled) { __VA_ARGS__; }>>())

// The expected numbers were computed from the published FNV-1a definition, outside this code.
TEST(Golden, FieldNumbersNeverChange) {
  EXPECT_EQ(byname::number_from_name("sku"), 236794U);
  EXPECT_EQ(byname::number_from_name("count"), 128436U);
  EXPECT_EQ(type_of<Item>().find_field("note")->number, 63325U);
  EXPECT_EQ(type_of<Account>().find_field("login")->number, 254726U) << "it was \"name\"";
}

TEST(Golden, HandleIdsNeverChange) {
  byname::Signature find;
  find.service = "shop.Inventory";
  find.method = "find";
  find.request = *byname::struct_of("Any", {{"sku", type_of<std::string_view>()}});
  find.reply = type_of<Item>();
  EXPECT_EQ(canonical_text(find),
            "shop.Inventory.find struct(sku=236794:string) "
            "struct(sku=236794:string,count=128436:int64,note=63325:optional(string))");
  EXPECT_EQ(handle_id(find), 13895165848609305471U);
  find.server_streams = true;
  EXPECT_NE(handle_id(find), 13895165848609305471U);
}

TEST(Golden, CanonicalTextShowsOnlyTheWireShape) {
  EXPECT_EQ(canonical_text(type_of<Tree>()),
            "struct(value=152746:int32,children=122290:list(#1),next=196840:optional(#1))");
  EXPECT_EQ(canonical_text(type_of<Account>()),
            "struct(login=254726:string,key=177644:bytes,age=3:int32)");
  using Mixed = std::map<Sign, std::variant<Even, std::array<Mode, 2>, std::chrono::hours>>;
  EXPECT_EQ(canonical_text(type_of<Mixed>()),
            "map(enum(minus=-1,plus=1),"
            "variant(int32,list(flags(read=1,write=2,both_high=12),2),duration))");
}

TEST(WireType, BytesReachEveryLevelOfAConversionThatHoldsItself) {
  EXPECT_EQ(canonical_text(type_of<Outline>()), "tuple(string,list(^2))");
  EXPECT_EQ(canonical_text(byname::as_binary(type_of<Outline>())), "tuple(bytes,list(^2))");
}

TEST(WireType, DescriptionThatThrowsANumberSpoilsNoOtherType) {
  EXPECT_EQ(MISTAKE_OF(t.doc(""); throw 42),
            "its description threw something that is no std::exception");
  EXPECT_EQ((type_of<std::array<float, 42>>().name()), "list<float, 42>");
}

TEST(WireType, AcceptsSoundTypes) {
  EXPECT_EQ(text_of(check_wire_type(type_of<std::tuple<Tree, Account, Mode, Even>>())), "OK: ");
}

TEST(WireType, RefusesClashingAndForbiddenNumbers) {
  EXPECT_EQ(MISTAKE_OF(t.field("exu", a), t.field("fma", b)),
            "\"exu\" and \"fma\" both have field number 50535; pin the newer with .number(n)");
  EXPECT_EQ(MISTAKE_OF(t.field("a", a).number(19000)),
            "\"a\" has the number 19000, which protobuf does not allow");
  EXPECT_EQ(MISTAKE_OF(t.field("a", a).number(0)),
            "\"a\" has the number 0, which protobuf does not allow");
}

TEST(WireType, RefusesBadNames) {
  EXPECT_EQ(MISTAKE_OF(t.field("x", a), t.field("x", b)), "\"x\" is defined twice");
  EXPECT_EQ(MISTAKE_OF(t.field("a b", a)), "\"a b\" is not an identifier");
  EXPECT_EQ(MISTAKE_OF(t.field("a", a).was("b").number(1), t.field("b", b)),
            "\"a\" was \"b\", a name that is still in use");
  EXPECT_EQ(MISTAKE_OF(t.name("shop..Item")),
            "its wire name \"shop..Item\" is not identifiers joined by dots");
  EXPECT_EQ(MISTAKE_OF(t.field("nothing")),
            "its description amends \"nothing\", which is no member");
}

TEST(WireType, RefusesWhatCouldNotBeReceived) {
  EXPECT_EQ(MISTAKE_OF(t.field("f", filled)),
            "\"f\" has a default that is not empty, so no caller could send an empty list<int32>");
  EXPECT_EQ(MISTAKE_OF(t.field("a", a).bytes()),
            "member \"a\" is marked bytes() but holds no string");
  EXPECT_EQ(mistake_of<Badge>(), "\"id\" is const, so it cannot be received");
  EXPECT_EQ(mistake_of<Sealed>(),
            "none of its described members is public, so nothing of it would travel");
  EXPECT_EQ(mistake_of<NeedsArgument>(), "it has no default constructor");
  EXPECT_EQ(mistake_of<Throwing>(), "making its initial value threw: no licence");
  EXPECT_EQ(mistake_of<Huge>(), "\"all\" does not fit the 32 bits of a protobuf enum");
  EXPECT_EQ((mistake_of<std::array<int, 0>>()), "it is an array with no elements");
}

TEST(Names, SuggestsTheNearestOrNothing) {
  const std::array<std::string_view, 4> known{"name", "count", "shop.Cart.add", "shop.Cart.drop"};
  EXPECT_EQ(byname::suggestion("nmae", known), "; did you mean \"name\"?");
  EXPECT_EQ(byname::suggestion("COUNT", known), "; did you mean \"count\"?");
  EXPECT_EQ(byname::suggestion("shop.Cart.dorp", known), "; did you mean \"shop.Cart.drop\"?");
  EXPECT_EQ(byname::suggestion("add", known), "; did you mean \"shop.Cart.add\"?");
  EXPECT_EQ(byname::suggestion("colour", known), "");
  EXPECT_EQ(byname::suggestion("", known), "");
  EXPECT_EQ(byname::suggestion(std::string(1 << 20, 'n'), known), "");
}

TEST(Names, QuotedTextIsEscapedAndCut) {
  EXPECT_EQ(byname::quoted("a\"\n\xc3\xa9"), "\"a\\\"\\n\xc3\xa9\"");
  EXPECT_EQ(byname::quoted("\xff"
                           "abc"),
            R"("\xffabc")");
  EXPECT_EQ(byname::quoted("\xe2"
                           "abc\xf0\x9f"),
            R"("\xe2abc\xf0\x9f")");
  EXPECT_EQ(byname::quoted(std::string(500, 'x')), '"' + std::string(120, 'x') + "\"...");
}

}  // namespace samples
