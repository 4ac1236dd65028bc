#include <byname/codec/json_string.hpp>
#include <chrono>
#include <map>

#include "support/json_checks.hpp"

namespace byname::json_test {

enum class Colour : std::int8_t { red = -1, green, blue = 7 };
BOOST_DESCRIBE_ENUM(Colour, red, green, blue)

enum class Mode : std::uint8_t { read = 1, write = 2, run = 128 };
BOOST_DESCRIBE_ENUM(Mode, read, write, run)

}  // namespace byname::json_test

template <>
struct byname::Describe<byname::json_test::Mode> {
  static void describe(Enum<json_test::Mode>& mode) { mode.flags(); }
};

namespace byname::json_test {

TEST(JsonIntegers, AreExactAsNumbersOrStrings) {
  expect_unchanged<std::int64_t>({"9007199254740993", "-9223372036854775808", "0"});
  expect_unchanged<std::uint64_t>({"18446744073709551615", "9223372036854775808"});
  EXPECT_EQ(reread<std::int64_t>(R"("-9223372036854775808")"), "-9223372036854775808");
  EXPECT_EQ(reread<std::uint64_t>(R"("18446744073709551615")"), "18446744073709551615");
}

TEST(JsonIntegers, MayBeWrittenWithAPointOrAnExponent) {
  EXPECT_EQ(reread<int>("2.0"), "2");
  EXPECT_EQ(reread<int>("-1.5e3"), "-1500");
  EXPECT_EQ(reread<int>("1200E-2"), "12");
  EXPECT_EQ(reread<int>("0e99999999999999999999"), "0");
  EXPECT_EQ(reread<double>("0.00000000000000000000e300000003"), "0");
  EXPECT_EQ(reread<unsigned>("-0"), "0");
  EXPECT_EQ(reread<std::int64_t>("9007199254740993.0"), "9007199254740993");
}

TEST(JsonIntegers, RefuseFractionsAndWhatDoesNotFit) {
  EXPECT_EQ(reread<int>("2147483648"), "expected int32, got 2147483648");
  EXPECT_EQ(reread<int>(R"("many")"), R"(expected int32, got "many")");
  expect_refused<int>({"2.5", "1e-1", "1e10", "true", "null", "[]", "{}", R"("")", R"("007")"});
  expect_refused<std::int64_t>({"9223372036854775808", "-9223372036854775809", "1e9999999999"});
  expect_refused<std::uint64_t>({"-1", "18446744073709551616", "28446744073709551615"});
  expect_refused<std::uint8_t>({"256", "-1"});
}

TEST(JsonFloats, KeepEveryValue) {
  expect_unchanged<double>({"10", "0.1", "-0.0", "5e-324", "1.7976931348623157e+308", R"("NaN")",
                            R"("Infinity")", R"("-Infinity")"});
  expect_unchanged<float>({"0.1", "3.4028235e+38", "7.038531e-26", R"("NaN")", R"("-Infinity")"});
  EXPECT_EQ(reread<double>("100000000000000000000"), "1e+20");
  EXPECT_EQ(reread<double>(R"("2.5")"), "2.5");
  EXPECT_EQ(reread<float>("1e-60"), "0");
}

TEST(JsonFloats, ReadAlikeHoweverManyDigitsTheyHave) {
  for (std::string nines = "0.99999999999999999"; nines.size() < 30; nines += '9') {
    EXPECT_EQ(reread<double>(nines), "1") << nines;
    EXPECT_EQ(reread<double>('-' + nines), "-1") << nines;
  }
  EXPECT_EQ(reread<double>("-0"), "-0.0");
  EXPECT_EQ(reread<double>("-1e-400"), "-0.0");
  EXPECT_EQ(reread<double>("0e9999999999999999999"), "0");
  expect_refused<double>({"1e9999999999999999999", "1.8e308"});
  expect_refused<double>({"1.", "1.e5", "01.5", "-", "-.5", "1e", "1.5x"}, "not valid JSON");
}

TEST(JsonFloats, RefuseWhatWouldBecomeInfinite) {
  expect_refused<double>({"1e309", R"("1e309")", R"("nan")", "null"});
  expect_refused<float>({"3.5e38"});
  expect_refused<double>({"NaN", "Infinity", "-Infinity"}, "not valid JSON");
}

TEST(JsonBools, AreOnlyTrueAndFalse) {
  expect_unchanged<bool>({"true", "false"});
  expect_refused<bool>({"1", R"("yes")", R"("")", "null"});
}

TEST(JsonScalars, MayComeAsTextWithSpaceAroundIt) {
  EXPECT_EQ(reread<bool>(R"("true")"), "true");
  EXPECT_EQ(reread<int>(R"(" 12 ")"), "12");
  EXPECT_EQ(reread<Colour>(R"("red\n")"), R"("red")");
  EXPECT_EQ(reread<std::chrono::seconds>(R"(" 5s")"), R"("5s")");
  expect_unchanged<std::string>({R"(" 12 ")"});
}

TEST(JsonStrings, EscapeWhatJsonRequires) {
  expect_unchanged<std::string>({R"("")", R"("a\"b\\c\n\r\t\u0000\u001f")", R"("é€😀")"});
  EXPECT_EQ(reread<std::string>(R"("\u00e9\ud83d\ude00\/")"), R"("é😀/")");
  expect_refused<std::string>({"7", "null"});
}

TEST(JsonStrings, KeepEveryAsciiCharacterAtEveryPosition) {
  for (int c = 0; c < 128; ++c) {
    for (std::size_t at = 0; at < 19; ++at) {
      std::string text(19, '#');
      text[at] = static_cast<char>(c);
      std::string back;
      reread(type_of<std::string>(), written(text), &back);
      ASSERT_EQ(back, text);
    }
  }
}

TEST(JsonStrings, MustBeUtf8BothWays) {
  EXPECT_THAT(written(std::vector<std::string>{"a", "\xff"}), StartsWith("INTERNAL: [1]: "));
  expect_refused<std::string>({"\"\xff\"", R"("\ud800")", R"("\udc00")", R"("\x")", "\"\n\""},
                              "not valid JSON");
}

TEST(JsonStrings, ForMessagesReplaceBytesThatAreNotUtf8) {
  StringOutput output;
  write_json_string("é\xff\"\xe2\x82", output);
  EXPECT_EQ(output.view(), "\"é\uFFFD\\\"\uFFFD\uFFFD\"");
}

TEST(JsonChars, AreStringsOfOneCharacter) {
  EXPECT_EQ(written(';'), R"(";")");
  expect_unchanged<char>({R"("7")", R"(" ")", R"("\"")", R"("\u0000")", R"("é")"});
  expect_unchanged<std::map<char, int>>({R"({"7":1,"a":2})"});
  EXPECT_EQ(reread<char>("59"), R"(";")");
  expect_refused<char>({R"("")", R"("59")", R"("Ā")", R"("€")", "300"}, "one character");
  expect_unchanged<std::int8_t>({"7"});
}

TEST(JsonChars, KeepEveryByte) {
  for (int byte = 0; byte < 256; ++byte) {
    char back = 0;
    reread(type_of<char>(), written(static_cast<char>(byte)), &back);
    ASSERT_EQ(back, static_cast<char>(byte));
  }
  EXPECT_EQ(written('\xe9'), R"("é")");
}

TEST(JsonBytes, AreBase64InAnyCommonSpelling) {
  expect_unchanged<Bytes>({R"("")", R"("AA==")", R"("+/8=")", R"("AQID")"});
  EXPECT_EQ(written(Bytes{std::byte{1}, std::byte{2}, std::byte{3}}), R"("AQID")");
  EXPECT_EQ(reread<Bytes>(R"("-_8")"), R"("+/8=")");
  EXPECT_EQ(reread<std::span<const std::byte>>(R"("AQID\r\nBA==\n")"), R"("AQIDBA==")");
  expect_refused<Bytes>({R"("A")", R"("A===")", R"("AA=A")", R"("AA==AAAA")", R"("A!AA")",
                         R"("    AAAA")", R"("====")", R"("AAA ")", "[1]"});
}

TEST(JsonEnums, AreNamesAndAcceptDeclaredNumbers) {
  expect_unchanged<Colour>({R"("red")", R"("blue")"});
  EXPECT_EQ(reread<Colour>("-1"), R"("red")");
  expect_refused<Colour>({"3", "263", "null", "[]"}, "one of red, green, blue");
  expect_refused<Colour>({R"("Gren")"}, R"(did you mean "green"?)");
  EXPECT_THAT(written(static_cast<Colour>(3)), StartsWith("INTERNAL: "));
}

TEST(JsonFlags, AreArraysOfNames) {
  expect_unchanged<Mode>({"[]", R"(["read","run"])"});
  EXPECT_EQ(reread<Mode>("130"), R"(["write","run"])");
  expect_refused<Mode>({"4", R"(["fly"])", "[[]]"});
  EXPECT_THAT(written(static_cast<Mode>(4)), StartsWith("INTERNAL: "));
}

TEST(JsonTimestamps, AreRfc3339) {
  using Instant = std::chrono::system_clock::time_point;
  EXPECT_EQ(written(Instant(std::chrono::milliseconds(-1))), R"("1969-12-31T23:59:59.999Z")");
  expect_unchanged<Instant>({R"("2024-02-29T01:02:03Z")", R"("1700-01-01T00:00:00.000000001Z")"});
  expect_unchanged<std::chrono::sys_seconds>(
      {R"("0001-01-01T00:00:00Z")", R"("9999-12-31T23:59:59Z")"});
  EXPECT_EQ(reread<Instant>(R"("2024-01-01 00:30:00.5+01:00")"), R"("2023-12-31T23:30:00.500Z")");
  EXPECT_EQ(reread<Instant>(R"("2024-01-01T00:00:00-0130")"), R"("2024-01-01T01:30:00Z")");
  expect_refused<Instant>({R"("2023-02-29T00:00:00Z")", R"("2024-01-01T00:00:00")", "0",
                           R"("2024-01-01T24:00:00Z")", R"("9999-01-01T00:00:00Z")",
                           R"("2024-01-01T00:00:00.0000000001Z")"});
}

TEST(JsonTimestamps, AreReadAsDatabasesAndShellsPrintThem) {
  for (const std::string text :
       {"2024-05-01 10:00Z", "2024-05-01 10:00:00+00", "2024-05-01T12:00+02",
        "2024-05-01 10:00:00 UTC", "2024-05-01 05:00:00 -0500",
        "2024-05-01T10:00:00,000000000+00:00"}) {
    EXPECT_EQ(reread<std::chrono::sys_seconds>('"' + text + '"'), R"("2024-05-01T10:00:00Z")");
  }
  expect_refused<std::chrono::sys_seconds>({R"("2024-05-01T10Z")", R"("2024-05-01T10:00+0")",
                                            R"("2024-05-01T10:00+01:")",
                                            R"("2024-05-01T10:00 EST")"});
}

TEST(JsonTimestamps, ThatAreRefusedSayWhatIsWrong) {
  using Instant = std::chrono::sys_time<std::chrono::nanoseconds>;
  expect_refused<Instant>({R"("9999-12-31T23:59:59Z")", R"("0001-01-01T00:00:00Z")"},
                          "expected a timestamp from 1677-09-21T00:12:43.145224192Z to "
                          "2262-04-11T23:47:16.854775807Z, got");
  expect_refused<std::chrono::sys_seconds>(
      {R"("0000-01-01T00:00:00Z")", R"("2024-05-01T10:00:00.5Z")"},
      "from 0001-01-01T00:00:00Z to 9999-12-31T23:59:59Z, in steps of 1 s");
  expect_refused<Instant>({R"("2024-05-01T10:00:00")", R"("2024-05-01 10:00")"},
                          "with a time zone");
  expect_refused<Instant>({R"("2024-05-01")"}, "with a time of day and a zone");
  expect_refused<Instant>({R"("2023-02-29T00:00:00Z")"}, "on a day that exists");
  expect_refused<std::chrono::duration<std::int8_t>>({R"("200s")"}, "from -128s to 127s");
}

TEST(JsonDurations, AreSecondsAndNeverRounded) {
  using std::chrono::milliseconds;
  expect_unchanged<milliseconds>({R"("0s")", R"("-0.001s")", R"("90s")"});
  EXPECT_EQ(reread<milliseconds>(R"("1.5s")"), R"("1.500s")");
  expect_refused<milliseconds>({R"("1.0005s")", R"("1")", "1", R"("s")", R"("--1s")"},
                               "in steps of 1/1000 s");
  EXPECT_THAT(written(std::chrono::hours::max()), StartsWith("INTERNAL: "));
}

}  // namespace byname::json_test
