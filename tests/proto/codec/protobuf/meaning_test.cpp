#include <byname/reflection/runtime_types.hpp>

#include "support/type_zoo.hpp"
#include "support/wire_checks.hpp"

// Presence, defaults, evolution and refused values: byname's rules on top of protobuf's.

namespace meaning {

struct Options {
  bool on = false;
  int n = 0;
};
BOOST_DESCRIBE_STRUCT(Options, (), (on, n))

struct Basket {
  std::vector<zoo::Item> items;
  std::map<std::string, zoo::Color> colors;
};
BOOST_DESCRIBE_STRUCT(Basket, (), (items, colors))

struct NewerItem {
  int shelf = 9;
  int count = 0;
  std::string code;
};

struct Even {
  int value = 0;
};

}  // namespace meaning

template <>
struct byname::Describe<meaning::NewerItem> {
  static void describe(Struct<meaning::NewerItem>& item) {
    item.field("shelf", &meaning::NewerItem::shelf);
    item.field("count", &meaning::NewerItem::count);
    item.field("code", &meaning::NewerItem::code).was("sku");
  }
};

template <>
struct byname::Convert<meaning::Even> {
  static int to_wire(meaning::Even even) { return from_wire(even.value).value; }
  static meaning::Even from_wire(int value) {
    if (value == 13) throw std::runtime_error("a bug");
    if (value == 7) throw Error(Code::not_found, "no seven");
    if (value % 2 != 0) throw std::invalid_argument("not even");
    return {value};
  }
};

namespace byname::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

std::vector<Field> fields_of(Type type) { return {type.fields().begin(), type.fields().end()}; }

TEST(Presence, AbsentParametersTakeTheirDefaultsAndSentZerosStay) {
  std::vector<Field> parameters = fields_of(type_of<meaning::Options>());
  parameters[0].default_value = std::make_shared<bool>(true);
  parameters[1].default_value = std::make_shared<int>(5);
  const auto request = overlay_struct("f", parameters);
  const auto call = [&](const std::string& bytes) {
    meaning::Options frame;
    decode_into(Type(request.get()), bytes, &frame).check();
    return std::pair(frame.on, frame.n);
  };
  EXPECT_EQ(call(""), std::pair(true, 5));
  EXPECT_EQ(call(integer("n", 2)), std::pair(true, 2));
  EXPECT_EQ(call(encoded(meaning::Options{false, 0})), std::pair(false, 0));
}

TEST(Presence, AbsentMembersKeepTheirInitialValuesAndSentZerosStay) {
  EXPECT_TRUE(decoded<zoo::Scalars>("").flag);
  EXPECT_EQ(decoded<zoo::Scalars>("").i32, 5);
  const auto zeros = decoded<zoo::Scalars>(encoded(zoo::Scalars{.flag = false, .i32 = 0}));
  EXPECT_FALSE(zeros.flag);
  EXPECT_EQ(zeros.i32, 0);
}

TEST(Presence, EmptyValuesOverrideWhatAnOuterStructPutsInItsMember) {
  const auto back = decoded<zoo::Prefilled>(encoded(zoo::Prefilled{zoo::Pinned(), {{}, 0}}));
  EXPECT_EQ(back.pinned.id, 0);
  EXPECT_TRUE(back.pinned.blobs.empty());
  EXPECT_TRUE(back.pair.first.empty());
  EXPECT_EQ(decoded<zoo::Prefilled>("").pinned.id, 7);
}

TEST(Presence, EachMissingArgumentIsNamed) {
  std::vector<FieldSpec> specs{{"item", type_of<zoo::Item>()}};
  for (int i = 0; i < 70; ++i) specs.push_back({"n" + std::to_string(i), type_of<int>()});
  const Type frame = *struct_of("Wide", specs);
  std::vector<Field> parameters = fields_of(frame);
  for (Field& parameter : parameters) parameter.required = true;
  const auto request = overlay_struct("f", parameters);
  for (const Field& missing : parameters) {
    std::string bytes = missing.name == "item" ? "" : sized("item", "");
    for (const Field& sent : std::span(parameters).subspan(1)) {
      if (&sent != &missing) bytes += integer(sent.name.c_str(), 0);
    }
    EXPECT_THAT(outcome(decode_into(Type(request.get()), bytes, Box(frame).address())),
                StartsWith("INVALID_ARGUMENT missing argument \"" + missing.name + '"'));
  }
}

TEST(Presence, OptionalListHasThreeDistinctValues) {
  using List = std::optional<std::vector<int>>;
  const std::vector<std::pair<List, std::string>> cases{
      {std::nullopt, ""},
      {std::vector<int>{}, sized(1, "")},
      {std::vector<int>{0}, sized(1, sized(1, std::string(1, '\0')))}};
  for (const auto& [value, bytes] : cases) {
    EXPECT_EQ(encoded(value), bytes);
    EXPECT_EQ(decoded<List>(bytes), value);
  }
}

TEST(Presence, EmptyInnerListsSurvive) {
  const std::vector<std::vector<int>> lists{{1, 2}, {}, {3}};
  EXPECT_EQ(encoded(lists), sized(1, sized(1, "\1\2")) + sized(1, "") + sized(1, sized(1, "\3")));
  using Map = std::map<std::string, std::vector<std::string>>;
  const Map map{{"a", {}}, {"b", {"x"}}};
  EXPECT_EQ(decoded<Map>(encoded(map)), map);
}

TEST(Presence, VariantNeedsAnAlternativeUnlessItCanBeEmpty) {
  using MayBeEmpty = std::variant<int, std::monostate>;
  EXPECT_EQ(decoded<MayBeEmpty>(sized(1, "")).index(), 1U);
  EXPECT_THAT(decode_outcome<MayBeEmpty>(sized(1, integer(3, 1))),
              HasSubstr("got an unknown alternative"));
  EXPECT_EQ((decode_outcome<std::variant<int, bool>>(sized(1, ""))),
            "INVALID_ARGUMENT result: expected variant<int32, bool>, got no alternative");
}

TEST(Evolution, ValuesReachTheirNamesAfterMembersMoveOrAreRenamed) {
  const auto item = decoded<meaning::NewerItem>(encoded(zoo::Item{"A1", 3, {}}));
  EXPECT_EQ(std::tuple(item.shelf, item.count, item.code), std::tuple(9, 3, "A1"));
}

TEST(Evolution, RequestsRefuseAnUnknownNameAndRepliesSkipIt) {
  const std::string bytes = integer("old_name", 1) + integer("n", 2);
  EXPECT_THAT(decode_outcome<meaning::Options>(bytes),
              StartsWith("INVALID_ARGUMENT unknown field number " +
                         std::to_string(number_from_name("old_name")) + "; the fields are "));
  EXPECT_EQ(decoded<meaning::Options>(bytes, false).n, 2);
  EXPECT_EQ(decode_outcome<meaning::Options>(integer(19'999, 1)), "OK");
  EXPECT_NE(decode_outcome<meaning::Options>(integer(20'000, 1)), "OK");
}

TEST(Evolution, KnownNumberWithTheWrongWireTypeIsRefused) {
  EXPECT_EQ(decode_outcome<meaning::Options>(sized("n", "5")),
            "INVALID_ARGUMENT n: expected int32, got a length-delimited value");
}

TEST(Refusal, ErrorGivesThePathAndWhatCame) {
  const std::string good = sized("items", "");
  EXPECT_EQ(decode_outcome<meaning::Basket>(good + good + good +
                                            sized("items", integer("count", 2'147'483'648))),
            "INVALID_ARGUMENT items[3].count: expected int32, got 2147483648");
  EXPECT_EQ(decode_outcome<meaning::Basket>(sized("colors", sized(1, "sky") + integer(2, 3))),
            "INVALID_ARGUMENT colors[\"sky\"]: expected zoo::Color, got 3");
  EXPECT_EQ(decode_outcome<std::vector<std::int8_t>>(sized(1, "\1\x7f" + varint(128))),
            "INVALID_ARGUMENT result[2]: expected int8, got 128");
}

template <class T>
void expect_range_is_exact() {
  const std::int64_t lowest = +std::numeric_limits<T>::min();
  const std::int64_t highest = std::numeric_limits<T>::max();
  EXPECT_EQ(decoded<T>(integer(1, lowest)), lowest);
  EXPECT_EQ(decoded<T>(integer(1, highest)), highest);
  for (const std::int64_t outside : {lowest - 1, highest + 1}) {
    EXPECT_THAT(decode_outcome<T>(integer(1, outside)),
                HasSubstr("got " + std::to_string(outside)));
  }
}

TEST(Refusal, NarrowIntegersAreRangeChecked) {
  expect_range_is_exact<std::int8_t>();
  expect_range_is_exact<std::int16_t>();
  expect_range_is_exact<std::int32_t>();
  expect_range_is_exact<std::uint8_t>();
  expect_range_is_exact<std::uint16_t>();
  expect_range_is_exact<std::uint32_t>();
}

TEST(Refusal, UndeclaredEnumeratorsAndBitsAreRefusedBothWays) {
  EXPECT_EQ(decode_outcome<zoo::Rights>(integer(1, 5)),
            "INVALID_ARGUMENT result: expected zoo::Rights, got 5");
  EXPECT_EQ(encode_outcome(std::vector{zoo::Level::low, zoo::Level{}}),
            "INTERNAL result[1]: expected zoo::Level, got 0");
}

TEST(Refusal, BadUtf8IsRefusedBothWaysButBytesTakeAnything) {
  EXPECT_EQ(decode_outcome<zoo::Item>(sized("sku", "\xff")),
            R"(INVALID_ARGUMENT sku: expected UTF-8, got "\xff")");
  EXPECT_EQ(encode_outcome(meaning::Basket{{{std::string(999, 'a'), 1, {}}, {"B", 1, "\xff"}}, {}}),
            R"(INTERNAL items[1].note: expected UTF-8, got "\xff")");
  EXPECT_EQ(decoded<zoo::Pinned>(sized(16, "\xff")).blobs, std::vector<std::string>{"\xff"});
}

TEST(Refusal, FixedArraysNeedExactlyTheirLength) {
  using Triple = std::array<int, 3>;
  EXPECT_EQ(decode_outcome<Triple>(sized(1, "\1\2")),
            "INVALID_ARGUMENT result: expected 3 elements, got 2");
  EXPECT_THAT(decode_outcome<Triple>(sized(1, "\1\2\3\4")), HasSubstr("got 4"));
  EXPECT_THAT(decode_outcome<std::vector<Triple>>(sized(1, "")), HasSubstr("got 0"));
}

TEST(Refusal, TimesMustFitBothTheTypeAndProtobuf) {
  using Nanos = std::chrono::system_clock::time_point;
  EXPECT_THAT(decode_outcome<Nanos>(sized(1, integer(1, 10'000'000'000))),
              HasSubstr("got 10000000000 seconds and 0 nanos"));
  EXPECT_THAT(decode_outcome<std::chrono::seconds>(sized(1, integer(2, 1))),
              StartsWith("INVALID_ARGUMENT result: expected a duration"));
  EXPECT_EQ(encode_outcome(std::chrono::seconds::max()),
            "INTERNAL result: the duration is outside protobuf's range");
}

TEST(Refusal, HooksRefuseWithAPathAndOtherExceptionsPassThrough) {
  using Evens = std::vector<meaning::Even>;
  EXPECT_EQ(decode_outcome<Evens>(sized(1, "\2\3")), "INVALID_ARGUMENT result[1]: not even");
  EXPECT_EQ(decode_outcome<Evens>(sized(1, "\7")), "NOT_FOUND result[0]: no seven");
  EXPECT_EQ(encode_outcome(Evens{{2}, {3}}), "INTERNAL result[1]: not even");
  EXPECT_THROW(decode_outcome<Evens>(sized(1, "\15")), std::runtime_error);

  Evens many(5000);
  many.push_back({13});
  StringOutput output;
  EXPECT_THROW((void)protobuf_codec(type_of<Evens>())->encode(&many, output), std::runtime_error);
  EXPECT_TRUE(output.empty());
}

}  // namespace
}  // namespace byname::testing
