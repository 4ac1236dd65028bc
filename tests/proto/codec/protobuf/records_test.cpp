#include <cmath>

#include "support/type_zoo.hpp"
#include "support/wire_checks.hpp"

// Protobuf's own rules, on records written by hand.

namespace byname::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;
using ::testing::StartsWith;

TEST(Records, VarintsOfEveryLengthHaveProtobufsBytes) {
  for (unsigned shift = 0; shift < 64; ++shift) {
    for (const std::uint64_t value : {(std::uint64_t{1} << shift) - 1, std::uint64_t{1} << shift}) {
      const std::string bytes = tag(1, 0) + varint(value);
      EXPECT_EQ(encoded(value), bytes);
      EXPECT_EQ(decoded<std::uint64_t>(bytes), value);
      EXPECT_EQ(decoded<std::uint64_t>(bytes + sized(9, "room to read ahead")), value);
    }
  }
}

TEST(Records, TextOfEveryShortLengthKeepsItsBytesAndIsChecked) {
  std::string text;
  for (; text.size() < 140; text += static_cast<char>('a' + text.size() % 26)) {
    const std::string bytes = sized(1, text);
    EXPECT_EQ(encoded(text), bytes);
    EXPECT_EQ(decoded<std::string>(bytes), text);
    EXPECT_EQ(decoded<std::string>(bytes + sized(9, std::string(40, '\xff'))), text);
    for (std::size_t i = 0; i < text.size(); ++i) {
      const std::string bad = std::string(text).replace(i, 1, "\x80");
      ASSERT_THAT(decode_outcome<std::string>(sized(1, bad)), HasSubstr("expected UTF-8"));
      ASSERT_THAT(encode_outcome(bad), HasSubstr("expected UTF-8"));
    }
  }
}

TEST(Records, NestedLengthsAreRightAroundEachVarintBoundary) {
  std::vector<std::tuple<std::string>> value;
  std::string expected;
  for (const std::size_t size : {124, 125, 126, 127, 3, 16380, 16381, 16382, 200, 2'100'000, 0}) {
    value.emplace_back(std::string(size, 'x'));
    expected += sized(1, sized(1, std::string(size, 'x')));
  }
  EXPECT_TRUE(encoded(value) == expected);
}

TEST(Records, NegativeInt32TakesTenBytes) { EXPECT_EQ(encoded(-1), integer(1, -1)); }

TEST(Records, RepeatedScalarsArrivePackedOrNotInSeveralRuns) {
  const std::string bytes = sized(1, "\1\2") + integer(1, 3) + integer(7, 9) + sized(1, "") +
                            sized(1, "\4") + integer(1, 5);
  EXPECT_THAT(decoded<std::vector<int>>(bytes), ElementsAre(1, 2, 3, 4, 5));
  EXPECT_THAT(decoded<std::deque<int>>(bytes), ElementsAre(1, 2, 3, 4, 5));
  EXPECT_THAT((decoded<std::array<int, 5>>(bytes)), ElementsAre(1, 2, 3, 4, 5));
  EXPECT_THAT(decoded<zoo::Strong<std::vector<int>>>(bytes).content, ElementsAre(1, 2, 3, 4, 5));
  const std::string one("\0\0\x80\x3f", 4);
  EXPECT_THAT(decoded<std::vector<float>>(tag(1, 5) + one + sized(1, one + one)),
              ElementsAre(1, 1, 1));
}

TEST(Records, LastScalarWinsAndMessagesMerge) {
  EXPECT_EQ(decoded<int>(integer(1, 1) + integer(1, 2)), 2);
  using Held = std::optional<std::pair<std::array<int, 2>, int>>;
  EXPECT_EQ(decoded<Held>(sized(1, integer(1, 4) + integer(2, 6)) + sized(1, integer(1, 5))),
            Held({{4, 5}, 6}));
  EXPECT_EQ(
      decoded<std::chrono::milliseconds>(sized(1, integer(1, 2)) + sized(1, integer(2, 5'000'000))),
      2005ms);
}

TEST(Records, FieldsArriveInAnyOrder) {
  EXPECT_EQ((decoded<std::pair<int, int>>(sized(1, integer(2, 7) + integer(1, 6)))),
            std::pair(6, 7));
  EXPECT_THAT((decoded<std::map<int, int>>(sized(1, integer(2, 7) + integer(1, 6)))),
              ElementsAre(Pair(6, 7)));
}

TEST(Records, RepeatedMapKeyReplacesTheWholeValue) {
  const auto entry = [](const std::string& item) {
    return sized(1, integer(1, 5) + sized(2, item));
  };
  const zoo::Item item =
      decoded<std::map<int, zoo::Item>>(entry(sized("sku", "A")) + entry(integer("count", 2)))[5];
  EXPECT_EQ(item.sku, "");
  EXPECT_EQ(item.count, 2);
}

TEST(Records, MapEntryMayLackItsKeyOrItsValue) {
  EXPECT_THAT(
      (decoded<std::map<std::string, int>>(sized(1, integer(2, 4)) + sized(1, sized(1, "k")))),
      ElementsAre(Pair("", 4), Pair("k", 0)));
  EXPECT_EQ((decode_outcome<std::map<int, zoo::Level>>(sized(1, integer(1, -4)))),
            "INVALID_ARGUMENT result[-4]: expected zoo::Level, got 0");
}

TEST(Records, LastAlternativeWins) {
  using Choice = std::variant<int, std::pair<int, int>>;
  const std::string first = sized(2, integer(1, 3));
  const std::string second = sized(2, integer(2, 4));
  EXPECT_EQ(decoded<Choice>(sized(1, first + second)), Choice(std::pair(3, 4)));
  EXPECT_EQ(decoded<Choice>(sized(1, first + integer(1, 9) + second)), Choice(std::pair(0, 4)));
}

TEST(Records, MalformedBytesAreInternal) {
  const std::vector<std::string> inputs{integer(0, 1),
                                        tag(1, 6),
                                        tag(9, 7),
                                        tag(9, 4),
                                        tag(1, 0),
                                        tag(1, 0) + std::string(10, '\x80') + '\0',
                                        tag(1, 2) + "\5abc",
                                        tag(1, 2) + varint(0xFFFFFFFF),
                                        tag(9, 1) + "1234567",
                                        tag(9, 3) + integer(1, 1),
                                        tag(9, 3) + tag(8, 4),
                                        sized(1, "\x80"),
                                        varint(std::uint64_t{1} << 35U) + '\0',
                                        "\x80"};
  for (const std::string& bytes : inputs) {
    EXPECT_THAT(decode_outcome<std::vector<int>>(bytes), StartsWith("INTERNAL")) << quoted(bytes);
  }
  EXPECT_THAT(decode_outcome<std::vector<double>>(sized(1, "123456789")), StartsWith("INTERNAL"));
  EXPECT_THAT((decode_outcome<std::pair<int, int>>(sized(1, tag(1, 0)) + sized(1, "\1"))),
              StartsWith("INTERNAL"));
}

TEST(Records, TagOver32BitsIsNotTakenForAnotherField) {
  EXPECT_THAT(decode_outcome<int>(varint(std::uint64_t{1} << 32U | 8U) + '\1'),
              StartsWith("INTERNAL"));
}

TEST(Records, UnknownFieldsOfEveryWireTypeAreSkipped) {
  const std::string unknown = integer(2, -1) + tag(3, 1) + "12345678" + sized(4, "\xff") +
                              tag(5, 3) + integer(1, 9) + tag(5, 4) + tag(6, 5) + "1234";
  EXPECT_EQ(decoded<int>(unknown + integer(1, 7) + unknown), 7);
  EXPECT_THAT(decoded<std::vector<int>>(integer(1, 7) + unknown + integer(1, 8)),
              ElementsAre(7, 8));
}

TEST(Records, PlainProto3FieldsLeaveOutZeroButNotNegativeZero) {
  zoo::Pinned record;
  record.retries = 0;
  EXPECT_EQ(encoded(record), integer(5, 0));
  record.ratio = -0.0;
  EXPECT_TRUE(std::signbit(decoded<zoo::Pinned>(encoded(record)).ratio));
  EXPECT_EQ(decoded<zoo::Pinned>("").retries, 3);
}

TEST(Records, TimestampsBefore1970KeepNonNegativeNanos) {
  EXPECT_EQ(encoded(std::chrono::system_clock::time_point(-250ms)),
            sized(1, integer(1, -1) + integer(2, 750'000'000)));
}

TEST(Records, ViewsPointIntoTheInput) {
  const std::string bytes = sized("text", "hello") + sized("blob", "\xff");
  const auto views = decoded<zoo::Views>(bytes);
  EXPECT_EQ(views.text.data(), bytes.data() + bytes.find("hello"));
  EXPECT_EQ(static_cast<const void*>(views.blob.data()), &bytes.back());
}

}  // namespace
}  // namespace byname::testing
