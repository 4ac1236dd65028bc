#include "shapes.hpp"
#include "support/json_checks.hpp"

namespace zoo_of_variants {

using byname::json_test::reread;
using ::testing::HasSubstr;

struct Cat {
  std::string name;
  int lives = 9;
};
struct Dog {
  std::string name;
  bool good = true;
};
enum class Coat { red, grey };
BOOST_DESCRIBE_STRUCT(Cat, (), (name, lives))
BOOST_DESCRIBE_STRUCT(Dog, (), (name, good))
BOOST_DESCRIBE_ENUM(Coat, red, grey)

/// Every level fits both alternatives, until the innermost.
struct Left;
struct Right;
using Fork = std::variant<std::unique_ptr<Left>, std::unique_ptr<Right>>;
struct Left {
  Fork next;
};
struct Right {
  Fork next;
};
BOOST_DESCRIBE_STRUCT(Left, (), (next))
BOOST_DESCRIBE_STRUCT(Right, (), (next))

/// A base that is not abstract, is not first in its subtype, and points to its own kind.
struct Link {
  virtual ~Link() = default;
  std::shared_ptr<const Link> next;
};
struct Padding {
  virtual ~Padding() = default;
  int unused = 0;
};
struct Weighted : Padding, Link {
  int weight = 0;
};
BOOST_DESCRIBE_STRUCT(Link, (), (next))
BOOST_DESCRIBE_STRUCT(Weighted, (Link), (weight))

struct Unlisted {
  virtual ~Unlisted() = default;
  virtual void act() = 0;
};

}  // namespace zoo_of_variants

template <>
struct byname::Describe<zoo_of_variants::Link> {
  static void describe(Struct<zoo_of_variants::Link>& type) {
    type.subtypes<zoo_of_variants::Weighted>();
  }
};
template <>
struct byname::Describe<zoo_of_variants::Unlisted> {
  static void describe(Struct<zoo_of_variants::Unlisted>& /*type*/) {}
};

namespace zoo_of_variants {

TEST(BareVariant, IsTheAlternativeThatItIsWrittenAs) {
  using Row = std::vector<std::variant<std::monostate, std::int8_t, double, std::string,
                                       byname::Bytes, bool, std::vector<double>>>;
  EXPECT_EQ(reread<Row>(R"([null, 1, 1.0, 300, "12", "ab\u0063d", true, [1], {"bytes": "YQ=="}])"),
            R"([{"none":null},{"int8":1},{"double":1},{"double":300},{"string":"12"},)"
            R"({"string":"abcd"},{"bool":true},{"list":[1]},{"bytes":"YQ=="}])");
  using Lists = std::variant<std::vector<int>, std::vector<std::string>>;
  EXPECT_EQ(reread<Lists>(R"(["1"])"), R"({"list_2":["1"]})");
  EXPECT_EQ((reread<std::variant<int, Coat>>(R"("12")")), R"({"int32":12})");
  EXPECT_EQ((reread<std::variant<Coat, std::string>>(R"("blue")")), R"({"string":"blue"})");
}

TEST(BareVariant, IsRefusedIfSeveralFitOrNone) {
  using Pet = std::variant<Cat, Dog>;
  EXPECT_EQ(reread<Pet>(R"({"name":"a","good":false})"), R"({"Dog":{"name":"a","good":false}})");
  EXPECT_EQ(reread<Pet>(R"({"name":"a"})"),
            R"(the value fits Cat and Dog; name one, as in {"Cat": ...})");
  EXPECT_THAT(reread<Pet>(R"({"name":"a","wings":2})"),
              HasSubstr(R"(as Dog, unknown field "wings")"));
  EXPECT_THAT(reread<Pet>(R"({"Cta":{}})"), HasSubstr(R"(did you mean "Cat"?)"));
  EXPECT_THAT((reread<std::variant<int, std::int64_t>>("1")), HasSubstr("fits int32 and int64"));
  EXPECT_THAT((reread<std::variant<Coat, std::string>>(R"("red")")), HasSubstr("fits Coat and"));
  EXPECT_THAT(reread<Pet>(R"({"name":"a",})"), HasSubstr("not valid JSON"));
}

TEST(BareVariant, DoesNotRoundAnInteger) {
  using Wide = std::variant<std::int64_t, double>;
  for (const char* text : {"9223372036854775809", R"("9223372036854775809")"}) {
    EXPECT_THAT(reread<Wide>(text), HasSubstr("as double, an integer would be rounded"));
  }
  for (const char* text : {"9223372036854775808", R"({"double":9223372036854775809})"}) {
    EXPECT_EQ(reread<Wide>(text), R"({"double":9.223372036854776e+18})");
  }
  using Lists = std::variant<std::vector<int>, std::vector<float>>;
  EXPECT_THAT(reread<Lists>("[2147483649]"), HasSubstr("would be rounded"));
}

TEST(BareVariant, IsNotGuessedBySkippingKeys) {
  EXPECT_THAT((reread<std::variant<Cat, int>>(R"({"name":"a","good":true})", /*strict=*/false)),
              HasSubstr("no alternative"));
}

TEST(BareVariant, YieldsToTheTaggedReadingWhereThatFits) {
  using Either = std::variant<int, std::map<std::string, int>>;
  EXPECT_EQ(reread<Either>(R"({"int32":1})"), R"({"int32":1})");
  EXPECT_EQ(reread<Either>(R"({"\u0069nt32":1})"), R"({"int32":1})");
  EXPECT_EQ(reread<Either>(R"({"int32":1,"x":2})"), R"({"map":{"int32":1,"x":2}})");
  EXPECT_EQ(reread<Either>(R"({"map":1})"), R"({"map":{"map":1}})");
  EXPECT_EQ(reread<Either>(R"({"int32":[]})"), "int32: expected int32, got an array");
}

TEST(BareVariant, CannotMakeTheDecoderTryForEver) {
  std::string text = "1";
  for (int level = 0; level < 60; ++level) text.insert(0, R"({"next":)").append("}");
  Fork value;
  byname::Scratch scratch;
  byname::Decoding decoding{.scratch = scratch, .max_value_bytes = 1U << 18U};
  EXPECT_EQ(byname::json_codec(byname::type_of<Fork>())->decode(text, &value, decoding).code(),
            byname::Code::resource_exhausted);
}

TEST(Subtypes, HaveTheWireFormOfAnOptionalVariant) {
  using Variant = std::variant<shapes::Circle, shapes::Square, shapes::Group>;
  EXPECT_EQ(byname::canonical_text(byname::type_of<std::shared_ptr<shapes::Shape>>()),
            byname::canonical_text(byname::type_of<std::optional<Variant>>()));
}

TEST(Subtypes, IncludeABaseThatIsNotAbstract) {
  byname::json_test::expect_unchanged<std::unique_ptr<Link>>(
      {"null", R"({"Link":{"next":{"Weighted":{"next":null,"weight":3}}}})"});
}

TEST(Subtypes, AreCopiedAndComparedAsWhatTheyAre) {
  const auto weighted = std::make_shared<Weighted>();
  weighted->weight = 5;
  std::shared_ptr<Link> from = weighted;
  std::shared_ptr<Link> to;
  byname::Value::of(to).set(byname::Value::of(from)).check();
  EXPECT_EQ(dynamic_cast<Weighted&>(*to).weight, 5);
  weighted->weight = 6;
  EXPECT_FALSE(*byname::Value::of(to).equals(byname::Value::of(from)));
}

TEST(Subtypes, AreNeededForAPointerToAnAbstractClass) {
  EXPECT_THAT(std::string(check_wire_type(byname::type_of<std::shared_ptr<Unlisted>>()).message()),
              HasSubstr("subtypes"));
}

}  // namespace zoo_of_variants
