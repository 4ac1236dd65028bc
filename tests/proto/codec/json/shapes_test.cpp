#include <byname/reflection/runtime_types.hpp>
#include <complex>
#include <deque>
#include <map>
#include <set>

#include "reflection/allocation_count.hpp"
#include "support/json_checks.hpp"
#include "support/type_zoo.hpp"

namespace byname::json_test {

struct Line {
  std::string sku;
  std::int64_t count = 5;
};
BOOST_DESCRIBE_STRUCT(Line, (), (sku, count))

struct Basket {
  std::vector<Line> items;
  std::map<std::string, Line> named;
};
BOOST_DESCRIBE_STRUCT(Basket, (), (items, named))

struct Chain {
  std::shared_ptr<Chain> next;
};
BOOST_DESCRIBE_STRUCT(Chain, (), (next))

/// Travels as JSON text inside a string, so its hook reads JSON while JSON is being read.
struct Embedded {
  int number = 0;
  auto operator<=>(const Embedded&) const = default;
};

}  // namespace byname::json_test

template <>
struct byname::Convert<byname::json_test::Embedded> {
  static std::string to_wire(json_test::Embedded value) { return std::to_string(value.number); }
  static json_test::Embedded from_wire(const std::string& text) {
    json_test::Embedded value;
    Scratch scratch;
    Decoding decoding{scratch};
    json_codec(type_of<int>())->decode(text, &value.number, decoding).check();
    return value;
  }
};

namespace byname::json_test {

TEST(JsonLists, OfEveryStyleAreArrays) {
  expect_unchanged<std::vector<std::vector<int>>>({"[]", "[[1,2],[],[3]]"});
  expect_unchanged<std::vector<bool>>({"[true,false]"});
  expect_unchanged<std::deque<std::string>>({R"(["b","a"])"});
  expect_unchanged<std::array<int, 2>>({"[1,2]"});
  expect_unchanged<std::span<const std::span<const std::string>>>(
      {"[]", R"([["a"],[],["b","c"]])"});
  EXPECT_EQ(reread<std::set<int>>("[2,1,2]"), "[1,2]");
  EXPECT_EQ(reread<std::vector<int>>("null"), "[]");
}

TEST(JsonTuples, NeedExactlyTheirLength) {
  expect_unchanged<std::tuple<int, std::string, bool>>({R"([1,"a",true])"});
  expect_unchanged<std::complex<double>>({"[1.5,-2]"});
  expect_refused<std::pair<int, int>>({"[1]", "[1,2,3]"}, "expected an array of 2");
  expect_refused<std::array<int, 2>>({"[]", "[1,2,3]"}, "expected an array of 2");
}

TEST(JsonMaps, AreObjectsOrPairsByTheirKey) {
  expect_unchanged<std::map<std::string, std::vector<std::string>>>({R"({"a":[],"b\n":["x"]})"});
  expect_unchanged<std::map<int, int>>({"{}", R"({"-1":1,"2":3})"});
  expect_unchanged<std::map<bool, int>>({R"({"false":0,"true":1})"});
  expect_unchanged<std::map<Embedded, int>>({R"({"4":1})"});
  expect_unchanged<std::map<std::pair<int, int>, int>>({"[]", "[[[1,2],3]]"});
  expect_refused<std::map<int, int>>({R"({"x":1})", "[]"});
}

TEST(JsonKeys, GivenTwiceAreRefused) {
  expect_refused<Line>({R"({"sku":"a","sku":"b"})", R"({"count":1,"\u0063ount":2})"}, "twice");
  expect_refused<std::map<int, int>>({R"({"1":1,"1.0":2})"}, "twice");
  expect_refused<std::map<double, int>>({"[[1,1],[1,2]]"}, "twice");
}

TEST(JsonOptionals, TellEveryKindOfNothingApart) {
  expect_unchanged<std::optional<std::vector<int>>>({"null", "[]", "[0]"});
  expect_unchanged<std::optional<std::unique_ptr<int>>>({"null", "[null]", "[0]"});
  expect_unchanged<std::optional<std::monostate>>({"null", "[null]"});
}

TEST(JsonVariants, AreObjectsWithOneKey) {
  using Choice = std::variant<std::monostate, int, Line>;
  expect_unchanged<Choice>(
      {R"({"none":null})", R"({"int32":0})", R"({"Line":{"sku":"","count":1}})"});
  expect_refused<Choice>({"[]", "true", R"({"int":1})", R"({"none":null,"int32":1})"},
                         "one key out of none, int32, Line");
}

TEST(JsonStructs, KeepTheInitialValueOfAnAbsentMember) {
  EXPECT_EQ(reread<Line>("{}"), R"({"sku":"","count":5})");
  EXPECT_EQ(reread<Line>(R"({"count":0})"), R"({"sku":"","count":0})");
}

TEST(JsonStructs, RefuseOrSkipUnknownKeys) {
  EXPECT_EQ(reread<Line>(R"({"cuont":1})"), R"(unknown field "cuont"; did you mean "count"?)");
  EXPECT_EQ(reread<Line>(R"({"x":[1e999,{"y":null}],"count":1})", false),
            R"({"sku":"","count":1})");
}

TEST(JsonErrors, GiveThePathOfTheValue) {
  EXPECT_EQ(reread<Basket>(R"({"items":[{},{"count":"many"}]})"),
            R"(items[1].count: expected int64, got "many")");
  EXPECT_EQ(reread<Basket>(R"({"named":{"a":{"sku":1}}})"),
            R"(named["a"].sku: expected string, got 1)");
  EXPECT_EQ(reread<std::vector<Embedded>>(R"(["1","true"])"), "[1]: expected int32, got true");
}

TEST(JsonText, AsPeopleSaveItReadsLikeCleanJson) {
  EXPECT_EQ(reread<Line>("\xEF\xBB\xBF{\r\n\t\"count\" : 2 ,\r\n \"\\u0073ku\" : \"a\" \r\n}\r\n"),
            R"({"sku":"a","count":2})");
}

TEST(JsonText, ThatIsMalformedIsRefusedEvenWhereItIsSkipped) {
  for (const std::string value :
       {"01", "1.", "-", "+1", "tru", "nulll", "[1,]", "[1 2]", "[1}", R"(["a":1])", R"({"a"})",
        R"({"a":1,})", "{1:1}", R"("\q")", ""}) {
    EXPECT_THAT(reread<Line>(R"({"x":)" + value + "}", false), HasSubstr("not valid JSON"))
        << value;
  }
  expect_refused<std::vector<int>>(
      {"", "[1", "[1,", "[1]]", "[1],[2]", "[1] 2", "]", "],[", "[1]],[[2]"}, "not valid JSON");
  EXPECT_THAT(reread<Line>("{\n  'sku': 1}"), HasSubstr("line 2, column 3"));
}

TEST(JsonText, WithAnotherLanguagesHabitsIsRefusedWithTheCause) {
  expect_refused<Basket>({R"({"items":[{}, ]})", R"({"items":[] , })"}, "remove the comma");
  expect_refused<Line>({"// saved\n{}", "{\"count\":1 /* one */}"}, "no comments");
  expect_refused<Line>({"```json\n{}\n```"}, "code fence");
  expect_refused<Line>({"{'count':1}", "{“count”:1}"}, "straight double quotes");
  expect_refused<std::vector<double>>({"[NaN]", "[-Infinity]"}, "put it in double quotes");
  expect_refused<std::vector<bool>>({"[True]", "[None]"}, "true, false and null");
}

TEST(JsonNesting, StopsAtTheLimitBothWays) {
  EXPECT_EQ(reread<Line>(R"({"x":)" + nested_arrays(99) + "}", false), R"({"sku":"","count":5})");
  EXPECT_THAT(reread<Line>(R"({"x":)" + nested_arrays(100) + "}", false), HasSubstr("100 deep"));
  EXPECT_THAT(reread<Line>(R"({"x":)" + nested_arrays(1'000'000) + "}", false),
              HasSubstr("100 deep"));
  const auto loop = std::make_shared<Chain>();
  loop->next = loop;
  EXPECT_THAT(written(*loop), HasSubstr("100 deep"));
  loop->next.reset();
}

TEST(JsonViews, OutliveTheParser) {
  using Views = std::map<std::string_view, std::string_view>;
  const std::string input = R"({"a":"plain","b\t":"line\n"})";
  Views views;
  Scratch scratch;
  Decoding decoding{scratch};
  ASSERT_TRUE(json_codec(type_of<Views>())->decode(input, &views, decoding).ok());
  expect_unchanged<Views>({R"({"xxxxxxxxxxxxx\n":"yyyyyyyyyyyyyyyyyyyy\n"})"});
  EXPECT_EQ(views, (Views{{"a", "plain"}, {"b\t", "line\n"}}));
  EXPECT_EQ(views["a"].data(), input.data() + input.find("plain"));
}

TEST(JsonDecoding, OfASmallRequestAllocatesNothingOnAWarmThread) {
  const auto codec = json_codec(type_of<Line>());
  Line line;
  Scratch scratch;
  Decoding decoding{scratch};
  const auto decode = [&] { codec->decode(R"({"count":7,"sku":"A1"})", &line, decoding).check(); };
  decode();
  EXPECT_EQ(allocations_of(decode), 0U);
  EXPECT_EQ(line.count, 7);
}

TEST(JsonDecoding, StopsAtItsMemoryLimit) {
  std::vector<Basket> baskets;
  Scratch scratch;
  Decoding decoding{.scratch = scratch, .max_value_bytes = 2 * sizeof(Basket)};
  const Status status =
      json_codec(type_of<decltype(baskets)>())->decode("[{},{},{}]", &baskets, decoding);
  EXPECT_EQ(status.code(), Code::resource_exhausted);
}

TEST(JsonDecoding, CountsWhatEmptyValuesAllocate) {
  std::vector<std::deque<int>> queues;
  Scratch scratch;
  Decoding decoding{scratch};
  ASSERT_TRUE(json_codec(type_of<decltype(queues)>())->decode("[[],[]]", &queues, decoding).ok());
  EXPECT_GT(decoding.value_bytes, 1024U);
}

TEST(JsonRunTimeTypes, TravelLikeAnyOther) {
  std::vector<FieldSpec> fields;
  std::string text;
  for (int i = 0; i < 120; ++i) {
    fields.push_back({"f" + std::to_string(i), *map_of(type_of<int>(), *list_of(type_of<bool>()))});
    text += (i == 0 ? "{\"" : ",\"") + fields.back().name + R"(":{"1":[true]})";
  }
  const Type wide = *struct_of("Wide", fields);
  EXPECT_EQ(reread(wide, text + "}", Box(wide).address()), text + "}");
  EXPECT_THAT(reread(wide, text + R"(,"f99":{}})", Box(wide).address()), HasSubstr("twice"));
}

/// The arguments of `f(string data [binary, was "blob"], bool on = true, int n = 5)`.
std::string reread_arguments(std::string_view text) {
  struct Frame {
    std::string data;
    bool on = false;
    int n = 0;
  } frame;
  const auto field = [](const char* name, Type type, std::size_t offset) {
    Field made;
    made.name = name;
    made.type = type;
    made.wire_type = as_binary(type);
    made.offset = offset;
    return made;
  };
  std::vector fields{field("data", type_of<std::string>(), offsetof(Frame, data)),
                     field("on", type_of<bool>(), offsetof(Frame, on)),
                     field("n", type_of<int>(), offsetof(Frame, n))};
  fields[0].required = true;
  fields[0].former_names = {"blob"};
  fields[1].default_value = std::make_shared<bool>(true);
  fields[2].default_value = std::make_shared<int>(5);
  const auto arguments = overlay_struct("f", fields);
  return reread(Type(arguments.get()), text, &frame);
}

TEST(JsonArguments, ComeByNameOrPositionAndTakeDefaults) {
  for (const char* text : {R"({"data":"/w=="})", R"({"blob":"/w=="})", R"(["/w=="])"}) {
    EXPECT_EQ(reread_arguments(text), R"({"data":"/w==","on":true,"n":5})");
  }
  EXPECT_EQ(reread_arguments(R"(["",false,0])"), R"({"data":"","on":false,"n":0})");
}

TEST(JsonArguments, AreNeverMissedOrDroppedSilently) {
  for (const char* text : {"", " \n", "null", "[]", "{}"}) {
    EXPECT_THAT(reread_arguments(text), HasSubstr(R"(missing argument "data")"));
  }
  EXPECT_THAT(reread_arguments(R"(["",true,1,2])"), HasSubstr("at most 3"));
  EXPECT_THAT(reread_arguments(R"({"data":"","blob":""})"), HasSubstr("twice"));
  EXPECT_EQ(reread_arguments(R"({"dtaa":""})"), R"(unknown argument "dtaa"; did you mean "data"?)");
  EXPECT_EQ(reread_arguments(R"(["",2])"), "on: expected bool, got 2");
}

TEST(JsonNull, StandsForAnAbsentFieldWhereItIsNoValue) {
  for (const char* text : {R"({"data":"","on":null,"n":null})", R"(["",null,null])"}) {
    EXPECT_EQ(reread_arguments(text), R"({"data":"","on":true,"n":5})");
  }
  EXPECT_EQ(reread_arguments(R"({"data":null})"), R"(missing argument "data" (bytes))");
  EXPECT_EQ(reread<Line>(R"({"sku":null,"count":null})"), R"({"sku":"","count":5})");
  for (const Field& field : type_of<zoo::Scalars>().fields()) {
    EXPECT_EQ(reread<zoo::Scalars>("{\"" + field.name + "\":null}"), written(zoo::Scalars()));
  }
  EXPECT_EQ(reread<zoo::Prefilled>(R"({"pinned":null,"pair":null})"), written(zoo::Prefilled()));
  expect_refused<Line>({R"({"count":null,"count":1})"}, "twice");
  expect_refused<std::vector<int>>({"[null]"}, "[0]: expected int32, got null");
}

TEST(JsonNames, AreAcceptedInAnotherStyleWhereOnlyOneFits) {
  const Type page = *struct_of("Page", {{"page_size", type_of<int>()}});
  for (const std::string key : {"pageSize", "PageSize", "PAGE_SIZE", "page-size", "Page Size"}) {
    EXPECT_EQ(reread(page, "{\"" + key + "\":3}", Box(page).address()), R"({"page_size":3})");
  }
  EXPECT_EQ(reread<zoo::Color>(R"("BLUE")"), R"("blue")");
  EXPECT_EQ(reread<zoo::Rights>(R"(["Read"])"), R"(["read"])");
  EXPECT_EQ((reread<std::variant<int, Line>>(R"({"Int32":1})")), R"({"int32":1})");
  expect_refused<Line>({R"({"count":1,"Count":2})"}, "twice");
  expect_refused<Line>({R"({"":1})", R"({"counts":1})"}, "unknown field");
}

TEST(JsonNames, ThatLookAlikeStayApart) {
  expect_unchanged<std::vector<zoo::Power>>({R"(["mW","MW"])"});
  EXPECT_THAT(reread<zoo::Lookalikes>(R"({"M":2,"m":1,"userid":"b","user_id":"a"})"),
              StartsWith(R"({"m":1,"M":2,"user_id":"a","userid":"b",)"));
  expect_refused<zoo::Power>({R"("mw")"}, R"(got "mw"; did you mean "mW" or "MW"?)");
  expect_refused<zoo::Lookalikes>({R"({"userId":""})"}, R"(did you mean "user_id" or "userid"?)");
}

}  // namespace byname::json_test
