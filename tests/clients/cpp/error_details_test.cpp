#include "served.hpp"

namespace details_test {

struct Quota {
  std::int64_t limit = 0;
  std::vector<std::string> users;
};
BOOST_DESCRIBE_STRUCT(Quota, (), (limit, users))

/// The same fields under another name, which no method sends.
struct Lookalike {
  std::int64_t limit = 0;
};
BOOST_DESCRIBE_STRUCT(Lookalike, (), (limit))

/// What a client of another release might have.
struct OlderQuota {
  std::int64_t limit = 0;
};

}  // namespace details_test

template <>
struct byname::Describe<details_test::OlderQuota> {
  static void describe(Struct<details_test::OlderQuota>& type) {
    type.name("details_test.Quota");
    type.field("limit", &details_test::OlderQuota::limit);
  }
};

namespace details_test {
namespace {

[[noreturn]] void over_quota() {
  throw byname::Error(byname::Code::aborted, "over quota").detail(Quota{5, {"ann", "bob"}});
}

void expect_quota(const byname::Status& outcome) {
  EXPECT_EQ(outcome.message(), "over quota");
  ASSERT_EQ(outcome.details().size(), 1U);
  EXPECT_THAT(outcome.detail<Quota>().value().users, testing::ElementsAre("ann", "bob"));
  EXPECT_EQ(outcome.detail<OlderQuota>().value().limit, 5);
  EXPECT_FALSE(outcome.detail<Lookalike>());
}

void expect_quota_from(const std::function<void()>& action) {
  try {
    action();
    ADD_FAILURE() << "it did not fail";
  } catch (const byname::Error& error) {
    expect_quota(error);
  }
}

class ErrorDetails : public client_test::Served {
 protected:
  ErrorDetails() {
    registry_.expose("t.D", byname::Functions()
                                .def(
                                    "fail", [] { over_quota(); }, byname::concurrent)
                                .def("succeed", [] {})
                                .def("fail_stream", [](byname::Writer<int>&) { over_quota(); })
                                .def("pass_on", [this] { connect().call("t.D.fail"); }));
  }
};

TEST_F(ErrorDetails, ComeBackTypedFromEveryKindOfCall) {
  expect_quota_from([&] { client().call("t.D.fail"); });
  expect_quota(client().call_async("t.D.fail").status());
  expect_quota_from([&] { client().call_async("t.D.fail").get(); });
  expect_quota_from([&] { client().stream<int>("t.D.fail_stream").read(); });
}

TEST_F(ErrorDetails, ComeBackFromACallInProcess) {
  const byname::Status outcome = registry_.call("t.D.fail", std::span<const byname::Value>());
  EXPECT_EQ(outcome.detail<Quota>().value().limit, 5);
  EXPECT_FALSE(outcome.detail<Lookalike>());
}

TEST_F(ErrorDetails, PassThroughAMethodThatCalledAnotherServer) {
  const auto call = client().call_async<byname::Json>("t.D.pass_on", byname::Json{"{}"});
  ASSERT_NO_FATAL_FAILURE(expect_quota(call.status()));
  EXPECT_EQ(call.status().details()[0].json, R"({"limit":5,"users":["ann","bob"]})");
}

TEST_F(ErrorDetails, OfARefusedCallerReachItsCalls) {
  const auto refuses = std::make_shared<std::atomic<bool>>(false);
  options_.authenticate = [refuses](const byname::Credentials&) {
    if (*refuses) over_quota();
    return byname::Caller{"ann", {}};
  };
  stop();
  start();
  const auto resolved = connect().resolve<void()>("t.D.succeed");
  *refuses = true;
  expect_quota(resolved.async().status());
  expect_quota(connect().call_async("t.D.succeed").status());
}

}  // namespace
}  // namespace details_test
