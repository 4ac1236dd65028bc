// The examples of docs/hooks.md, testing.md and grpc-host.md.

#include <grpc/testing/test.grpc.pb.h>
#include <prometheus/counter.h>
#include <prometheus/registry.h>
#include <unistd.h>

#include <mutex>

#include "answers.hpp"
#include "examples/hooks/notes.hpp"
#include "support/hosting_server.hpp"

// Keep this order.
#include <manual/hooks/detail.inc>
#include <manual/testing/roles.inc>

namespace hooks {

struct Claims {
  std::string subject;
  std::vector<std::string> roles;
  std::chrono::system_clock::time_point expiry;
};

Claims verify(std::string_view token) {
  if (token != "good") throw byname::Error(byname::Code::unauthenticated, "a bad token");
  return {"ann", {"admin"}, std::chrono::system_clock::now() + std::chrono::hours(1)};
}

class HooksPage : public testing::Test {
 protected:
  HooksPage() {
    const auto whoami = [](byname::Context& call) { return call.caller()->name; };
    const auto header = [](const std::string& key, byname::Context& call) {
      return std::string(call.metadata(key).value_or(""));
    };
    registry.expose(
        "t.S",
        byname::Functions().def("whoami", whoami, byname::role("admin")).def("header", header));
  }

  byname::Registry registry;
};

TEST_F(HooksPage, TheFunctionSaysWhoIsCalling) {
  byname::Options options;
#include <manual/hooks/authenticate.inc>
  const byname::TestServer server(registry, options);
  EXPECT_EQ(answer(server.client({.token = "good"}), "t.S.whoami"), R"("ann")");
  EXPECT_EQ(answer(server.client({.token = "bad"}), "t.S.whoami"), "UNAUTHENTICATED: a bad token");
  EXPECT_THAT(answer(server.client(), "t.S.whoami"), testing::StartsWith("UNAUTHENTICATED"));
}

testing::MockFunction<void(std::string_view, byname::Code)>* outcomes = nullptr;

void record(std::string_view method, byname::Code code, std::chrono::steady_clock::time_point at) {
  EXPECT_LE(at, std::chrono::steady_clock::now());
  outcomes->Call(method, code);
}

TEST_F(HooksPage, AnInterceptorRefusesAndSeesEveryOutcome) {
  testing::MockFunction<void(std::string_view, byname::Code)> recorded;
  outcomes = &recorded;
  EXPECT_CALL(recorded, Call(std::string_view("t.S.header"), byname::Code::invalid_argument));
  EXPECT_CALL(recorded, Call(std::string_view("t.S.header"), byname::Code::ok));

  byname::Options options;
#include <manual/hooks/interceptor.inc>
  const byname::TestServer server(registry, options);
  EXPECT_EQ(answer(server.client(), "t.S.header", R"(["tenant"])"),
            "INVALID_ARGUMENT: name a tenant");
  const byname::Client tenant = server.client().with({.metadata = {{"tenant", "acme"}}});
  EXPECT_EQ(answer(tenant, "t.S.header", R"(["tenant"])"), R"("acme")");
}

std::string new_request_id() { return "17"; }
void count(std::string_view method, byname::Code code) { outcomes->Call(method, code); }

TEST_F(HooksPage, AClientsInterceptorAddsMetadataAndSeesTheOutcome) {
  testing::MockFunction<void(std::string_view, byname::Code)> counted;
  outcomes = &counted;
  EXPECT_CALL(counted, Call(std::string_view("t.S.header"), byname::Code::ok));

#include <manual/hooks/client_interceptor.inc>
  const byname::TestServer server(registry);
  EXPECT_EQ(answer(server.client(options), "t.S.header", R"(["request-id"])"), R"("17")");
}

TEST_F(HooksPage, ADetailReachesTheCaller) {
  const auto execute = [](const std::string&) {
#include <manual/hooks/throw_detail.inc>
  };
  registry.expose("sql.Database", byname::Functions().def("execute", execute));
  const byname::TestServer server(registry);
  const byname::Client client = server.client();
  const Printed printed;
#include <manual/hooks/read_detail.inc>
  EXPECT_EQ(printed.text(), "users");
}

TEST_F(HooksPage, TheProgramsMetricIsServed) {
  byname::GrpcHost server(registry);
#include <manual/hooks/metrics.inc>
  EXPECT_THAT(server.metrics_text(), testing::HasSubstr("\nshop_orders_total 1\n"));
}

class GrpcHostPage : public HooksPage {};

TEST_F(GrpcHostPage, TheRegistryAndAGeneratedServiceShareAnAddress) {
  using grpc::testing::Empty;
  using grpc::testing::TestService;
  class : public TestService::Service {
    grpc::Status EmptyCall(grpc::ServerContext*, const Empty*, Empty*) override { return {}; }
  } generated_service;

  const std::string address = "unix-abstract:byname-manual-" + std::to_string(getpid());
  const auto wait_until_told_to_stop = [&] {
    const auto channel = connect_to(address);
    EXPECT_EQ(answer(byname::Client(channel), "t.S.header", R"(["none"])"), R"("")");
    grpc::ClientContext context;
    Empty empty;
    EXPECT_TRUE(TestService::Stub(channel).EmptyCall(&context, {}, &empty).ok());
  };
#include <manual/grpc-host/host.inc>
}

TEST_F(GrpcHostPage, OnlyTheCertificatesHolderIsAdmitted) {
#include <manual/grpc-host/callers.inc>
  byname::Credentials sent;
  sent.certificate_name = "ops";
  EXPECT_THAT(options.authenticate(sent)->roles, testing::ElementsAre("admin"));

  const HostingServer server(registry, options);
  EXPECT_THAT(answer(byname::Client(server.connect()), "t.S.header", R"(["none"])"),
              testing::StartsWith("UNAUTHENTICATED"));
}

}  // namespace hooks
