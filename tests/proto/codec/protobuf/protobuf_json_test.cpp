// What libprotobuf_test.cpp cannot show of protobuf's JSON: its exact text, and what is refused.

#include "support/type_zoo.hpp"
#include "support/wire_checks.hpp"

namespace byname::testing {
namespace {

/// Decodes the text and writes the value again; or gives the failure.
template <class T>
std::string rewritten(std::string_view text, bool is_request = true) {
  const auto codec = make_codec(Format::protobuf_json, type_of<T>());
  const Box value(type_of<T>());
  Scratch scratch;
  Decoding decoding{scratch, is_request};
  const Status status = codec->decode(text, value.address(), decoding);
  if (!status.ok()) return outcome(status);
  StringOutput output;
  codec->encode(value.address(), output).check();
  return output.take();
}

TEST(ProtobufJson, ShowsTheMessagesOfTheSchema) {
  EXPECT_EQ(rewritten<std::int64_t>(R"({"result":5})"), R"({"result":"5"})");
  EXPECT_EQ(rewritten<char>(R"({"result":"59"})"), R"({"result":59})");
  EXPECT_EQ(rewritten<void>("{}"), "{}");
  EXPECT_EQ(rewritten<std::vector<std::vector<int>>>(R"({"result":[{"value":[1]},{"value":[]}]})"),
            R"({"result":[{"value":[1]},{}]})");
  EXPECT_EQ(rewritten<std::vector<zoo::Power>>(R"({"result":["mW","MW","value",3]})"),
            R"({"result":["mW","MW_2","value_","final_"]})");
}

TEST(ProtobufJson, TakesNullForAbsentAndLowerCamelCaseForAName) {
  EXPECT_EQ(rewritten<zoo::Item>(R"({"count":null,"note":null})"), R"({"count":1,"sku":""})");
  EXPECT_EQ(rewritten<zoo::Answer>(R"({"followUps":{"a":{}}})"),
            R"({"follow_ups":{"a":{"text":""}}})");
}

TEST(ProtobufJson, RefusesWithAPathWhatItCannotKeep) {
  using Choice = std::variant<std::monostate, int, bool>;
  using Counts = std::map<int, std::int8_t>;
  const std::vector<std::pair<std::string, std::string>> cases{
      {rewritten<int>("5"), "expected an object, got 5"},
      {rewritten<int>(R"({"value":5})"), R"(expected the key "result", got "value")"},
      {rewritten<int>(R"({"result":5,})"), "not valid JSON"},
      {rewritten<std::vector<int>>(R"({"result":[1,null]})"),
       "result[1]: expected int32, got null"},
      {rewritten<char>(R"({"result":300})"), "result: expected"},
      {rewritten<zoo::Level>(R"({"result":"UNSPECIFIED"})"), "one of low, high, top"},
      {rewritten<zoo::Rights>(R"({"result":"4"})"), "result: expected zoo::Rights, got 4"},
      {rewritten<zoo::Item>(R"({"cuont":1})"), R"(unknown field "cuont"; did you mean "count"?)"},
      {rewritten<zoo::Item>(R"({"count":1,"count":2})"), "given twice"},
      {rewritten<Counts>(R"({"result":{"1":1,"1.0":2}})"), "given twice"},
      {rewritten<Counts>(R"({"result":{"1":300}})"), R"(result["1"]: expected int8, got 300)"},
      {rewritten<Choice>(R"({"result":{"int32":1,"bool":true}})"), "expected one alternative"},
      {rewritten<Choice>(R"({"result":{"text":""}})", /*is_request=*/false), "one key out of"},
      {rewritten<std::chrono::system_clock::time_point>(R"({"result":"9999-01-01T00:00:00Z"})"),
       "result: expected a timestamp from 1677-"}};
  for (const auto& [got, wanted] : cases) {
    EXPECT_THAT(got, ::testing::StartsWith("INVALID_ARGUMENT"));
    EXPECT_THAT(got, ::testing::HasSubstr(wanted));
  }
  EXPECT_EQ(rewritten<int>(R"({"later":[],"result":5})", /*is_request=*/false), R"({"result":5})");
}

TEST(ProtobufJson, NestsAsDeepAsProtobufDoes) {
  const auto nested = [](int depth) {
    std::string text = "{}";
    while (depth-- > 0) text.insert(0, R"({"children":[)").append("]}");
    return text;
  };
  EXPECT_THAT(rewritten<zoo::Tree>(nested(max_nesting)), ::testing::StartsWith("{"));
  for (const int depth : {max_nesting + 1, 5000}) {
    EXPECT_THAT(rewritten<zoo::Tree>(nested(depth)), ::testing::HasSubstr("100 deep"));
  }
}

}  // namespace
}  // namespace byname::testing
