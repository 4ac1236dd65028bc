#include <gmock/gmock.h>

#include <byname/testing.hpp>

#include "examples/hooks/interceptors.hpp"

namespace {

class InterceptorExamples : public testing::Test {
 protected:
  using Tags = std::map<std::string, std::vector<std::string>>;

  InterceptorExamples() {
    registry_.expose(
        "t.Text",
        byname::Functions()
            .def("nothing", [] {})
            .def("join", [](const std::string& first, std::string_view second, const Tags& tags) {
              return first + "|" + std::string(second) + "|" + tags.at(" k ").at(0);
            }));
  }

  static byname::Options with(std::vector<byname::Interceptor> interceptors) {
    byname::Options options;
    options.io_threads = 3;
    options.interceptors = std::move(interceptors);
    return options;
  }

  byname::Registry registry_;
};

TEST_F(InterceptorExamples, TheAuditLogHasRefusalsAndKeepsANameToItsLine) {
  std::mutex mutex;
  std::vector<std::string> lines;
  const auto keep = [&](const std::string& line) {
    const std::lock_guard lock(mutex);
    lines.push_back(line);
  };
  byname::TestServer server(
      registry_, with({examples::audit_log(keep), examples::rate_limit(1, std::chrono::hours(1))}));
  const byname::Client client = server.client_as({"a\nb", {}});
  client.call("t.Text.nothing");
  EXPECT_THROW(client.call("t.Text.nothing"), byname::Error);
  const std::lock_guard lock(mutex);
  EXPECT_THAT(lines, testing::ElementsAre(R"("a\nb" called t.Text.nothing: OK)",
                                          R"("a\nb" called t.Text.nothing: RESOURCE_EXHAUSTED)"));
}

TEST_F(InterceptorExamples, TheRateLimitIsEachCallersOverAllItsConnections) {
  byname::TestServer server(registry_, with({examples::rate_limit(25, std::chrono::hours(1))}));
  std::multimap<std::string, byname::Future<void>> calls;
  for (const char* name : {"ann", "ann", "ann", "bob"}) {
    const byname::Client client = server.client_as({name, {}});
    for (int i = 0; i < 20; ++i) calls.emplace(name, client.call_async("t.Text.nothing"));
  }
  std::map<std::string, int> served;
  for (const auto& [name, call] : calls) served[name] += call.status().ok() ? 1 : 0;
  EXPECT_THAT(served, testing::ElementsAre(testing::Pair("ann", 25), testing::Pair("bob", 20)));
}

TEST_F(InterceptorExamples, TrimmingReachesViewsAndNestedStrings) {
  const byname::TestServer server(registry_, with({examples::trim_arguments()}));
  EXPECT_EQ(
      server.client().call<std::string>("t.Text.join", " a ", "\tb\n", Tags{{" k ", {" c "}}}),
      "a|b|c");
}

}  // namespace
