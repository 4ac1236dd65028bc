#include <byname/codec/json_rpc.hpp>

#include "support/json_checks.hpp"

namespace byname::json_test {

/// "method|id|params|fault" for each request, or the code and text of a failure.
std::string opened(std::string_view body) {
  Scratch scratch;
  json_rpc::Envelope envelope;
  const Status status = envelope.parse(body, scratch);
  std::ostringstream text;
  if (!status.ok()) text << envelope.failure << ' ' << status.message();
  for (const auto& [method, id, params, fault] : envelope.requests) {
    text << method << '|' << id << '|' << params << '|' << fault << (envelope.is_batch ? ";" : "");
  }
  return text.str();
}

std::string request_with(const std::string& members) {
  return R"({"jsonrpc":"2.0","method":"f",)" + members + "}";
}

TEST(JsonRpcEnvelope, GivesTheIdAndParamsAsTheyWereWritten) {
  for (const std::string id : {"1.0", "123456789012345678901234567890", R"("\u0041")", "null"}) {
    EXPECT_EQ(opened(request_with(R"("params": [1, {"a":"]"}] , "id" : )" + id + " ")),
              "f|" + id + R"(|[1, {"a":"]"}]|)");
  }
  EXPECT_EQ(opened("\xEF\xBB\xBF"
                   R"({"params":{},"\u006dethod":"\u0066","jsonrpc":"2.0"})"),
            "f||{}|");
  EXPECT_EQ(opened(request_with(R"("params":null)")), "f|||");
}

TEST(JsonRpcEnvelope, LeavesNumbersThatADoubleCannotHoldAsTheyCame) {
  const std::string params = "[22.2222222222222222225,0.0e300000003]";
  EXPECT_EQ(opened(request_with(R"("params":)" + params)), "f||" + params + "|");
}

TEST(JsonRpcEnvelope, FindsAStrayByteAnywhereInALongNumber) {
  for (std::size_t at = 1; at < 20; ++at) {
    for (int byte = 0; byte < 256; ++byte) {
      std::string digits(21, '9');
      digits[at] = static_cast<char>(byte);
      const bool fits = std::string_view("0123456789.eE").find(digits[at]) != std::string::npos;
      const std::string body = request_with(R"("params":{"a":)" + digits + "}");
      ASSERT_EQ(opened(body).starts_with("f|"), fits) << body;
    }
  }
}

TEST(JsonRpcEnvelope, SkimmingALargeRequestFindsWhatParsingDoesOrLeavesIt) {
  const std::string params = R"({"params":[")" + std::string(3000, '}') + R"("]})";
  const auto skimmed = [](const std::string& body) -> std::string {
    Scratch scratch;
    json_rpc::Envelope envelope;
    if (!envelope.skim(body, scratch)) return "left";
    const auto& [method, id, found, fault] = envelope.requests.at(0);
    return (std::ostringstream() << method << '|' << id << '|' << found << '|' << fault).str();
  };
  for (const std::string& body :
       {request_with(R"("params":)" + params), request_with(R"("id":"[","params":)" + params),
        request_with(R"("params" : )" + params + R"( ,"id":"\u0041")") + "\n"}) {
    EXPECT_EQ(skimmed(body), opened(body));
  }
  for (const std::string& body :
       {request_with(R"("params":[1])"), request_with(R"("params":)" + params + R"(,"id":"]")"),
        request_with(R"("id":"params","x":)" + params),
        request_with(R"("params":1,"id":)" + params),
        "[" + request_with(R"("params":)" + params) + "]"}) {
    EXPECT_EQ(skimmed(body), "left");
  }
}

TEST(JsonRpcEnvelope, MarksEachInvalidRequestAndKeepsItsId) {
  EXPECT_EQ(opened("[]"), "|null||a batch needs at least one call");
  EXPECT_EQ(opened("[1," + request_with(R"("id":2)") + "]"),
            "|null||a request must be an object;f|2||;");
  EXPECT_THAT(opened(R"({"method":"f","id":3})"), StartsWith(R"(f|3||a request needs "jsonrpc")"));
  EXPECT_THAT(opened(R"({"jsonrpc":2.0,"method":"f"})"), HasSubstr(R"(null||"jsonrpc" must)"));
  EXPECT_THAT(opened(R"({"jsonrpc":"2.0","method":1})"), HasSubstr(R"(null||"method" must)"));
  EXPECT_THAT(opened(request_with(R"("params":"x")")), HasSubstr(R"(null||"params" must)"));
  EXPECT_THAT(opened(request_with(R"("id":true)")), HasSubstr(R"(null||"id" must)"));
  EXPECT_THAT(opened(request_with(R"("param":[1])")), HasSubstr(R"(did you mean "params"?)"));
  EXPECT_THAT(opened(request_with(R"("params":[1],"params":[2])")), HasSubstr("twice"));
}

TEST(JsonRpcEnvelope, FailsWholeForBadJsonAnywhere) {
  const std::string good = request_with(R"("id":1)");
  for (const std::string& body :
       {std::string(), good + "x", good + good, "[" + good, "[" + good + ",]",
        request_with(R"("id":01)"), "[" + good + "," + request_with(R"("params":[tru])") + "]"}) {
    EXPECT_THAT(opened(body), StartsWith("-32700 not valid JSON")) << body;
  }
}

TEST(JsonRpcEnvelope, NamesTheLimitThatABodyPasses) {
  EXPECT_THAT(opened("[" + request_with(R"("params":)" + nested_arrays(100)) + "]"),
              StartsWith("f|"));
  EXPECT_EQ(opened(request_with(R"("params":)" + nested_arrays(101))),
            "-32600 nested more than 100 deep");
  std::string batch = "[1";
  for (int i = 1; i < 1000; ++i) batch += ",1";
  EXPECT_THAT(opened(batch + "]"), StartsWith("|null|"));
  EXPECT_EQ(opened(batch + ",1]"), "-32600 a batch may hold at most 1000 calls");
}

}  // namespace byname::json_test
