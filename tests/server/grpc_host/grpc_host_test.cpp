// What only a GrpcHost has: neighbours on its server, and its owner's authenticator.

#include <gmock/gmock.h>
#include <grpc/testing/test.grpc.pb.h>
#include <prometheus/counter.h>
#include <prometheus/registry.h>

#include "support/hosting_server.hpp"
#include "support/servers/grpc_fixture/test_service.hpp"

namespace {

using grpc::testing::TestService;
using grpc::testing::UnimplementedService;
using testing::HasSubstr;

class GeneratedNeighbour final : public UnimplementedService::Service {
  grpc::Status UnimplementedCall(grpc::ServerContext*, const grpc::testing::Empty*,
                                 grpc::testing::Empty*) override {
    return {grpc::StatusCode::ALREADY_EXISTS, "from generated code"};
  }
};

TEST(GrpcHost, ServesBesideAGeneratedServiceWhichWinsItsOwnNames) {
  byname::Registry registry;
  interop::expose_test_service(registry);
  registry.expose("grpc.testing.UnimplementedService",
                  byname::Functions().def("UnimplementedCall", [] {}));
  GeneratedNeighbour neighbour;
  const HostingServer server(registry, {}, {}, &neighbour);
  const auto channel = server.connect();

  grpc::ClientContext first;
  grpc::ClientContext second;
  grpc::testing::Empty empty;
  EXPECT_TRUE(TestService::Stub(channel).EmptyCall(&first, {}, &empty).ok());
  EXPECT_EQ(
      UnimplementedService::Stub(channel).UnimplementedCall(&second, {}, &empty).error_message(),
      "from generated code");
  EXPECT_THAT(
      server.host.metrics_text(),
      HasSubstr(R"(byname_calls_total{method="grpc.testing.TestService.EmptyCall",code="OK"} 1)"));
}

TEST(GrpcHost, ServesTheProgramsOwnMetrics) {
  byname::Registry registry;
  const byname::GrpcHost host(registry);
  prometheus::BuildCounter().Name("orders_total").Register(host.metrics()).Add({}).Increment(3);
  EXPECT_THAT(host.metrics_text(), HasSubstr("\norders_total 3\n"));
}

std::optional<byname::Caller> by_token(const byname::GrpcHost::Credentials& credentials) {
  EXPECT_TRUE(credentials.peer.starts_with("127.0.0.1:"));
  EXPECT_FALSE(credentials.certificate_name);
  if (credentials.authorization == "Bearer ada") return byname::Caller{"Ada", {"admin"}};
  if (credentials.authorization == "Bearer guest") return std::nullopt;
  if (credentials.authorization == "Bearer odd") throw std::runtime_error("Bearer odd");
  throw byname::Error(byname::Code::unauthenticated, "who are you?");
}

TEST(GrpcHost, TakesCallersAndRolesFromItsOwnersAuthenticator) {
  byname::Registry registry;
  const auto name_caller = [](byname::Context& call) {
    return byname::Status(byname::Code::aborted, call.caller()->name);
  };
  registry.expose("grpc.testing.TestService",
                  byname::Functions().def("EmptyCall", name_caller, byname::role("admin")));
  const HostingServer server(registry, {}, &by_token);
  const auto call_as = [stub = TestService::NewStub(server.connect())](const std::string& token) {
    grpc::ClientContext context;
    context.AddMetadata("authorization", "Bearer " + token);
    grpc::testing::Empty empty;
    return stub->EmptyCall(&context, {}, &empty);
  };

  EXPECT_EQ(call_as("ada").error_message(), "Ada");
  EXPECT_EQ(call_as("guest").error_code(), grpc::StatusCode::UNIMPLEMENTED);
  EXPECT_EQ(call_as("nobody").error_code(), grpc::StatusCode::UNAUTHENTICATED);
  EXPECT_EQ(call_as("nobody").error_message(), "who are you?");
  EXPECT_EQ(call_as("odd").error_message(), "the credentials could not be checked");
}

TEST(GrpcHost, ReauthenticatingEndsTheStreamOfARevokedCaller) {
  byname::Registry registry;
  interop::expose_test_service(registry);
  std::atomic<bool> revoked = false;
  HostingServer server(registry, {}, [&revoked](const byname::GrpcHost::Credentials&) {
    if (revoked) throw byname::Error(byname::Code::unauthenticated, "revoked");
    return byname::Caller{"Ada", {}};
  });
  const auto stub = TestService::NewStub(server.connect());
  grpc::ClientContext context;
  const auto stream = stub->FullDuplexCall(&context);
  grpc::testing::StreamingOutputCallRequest request;
  request.add_response_parameters();
  grpc::testing::StreamingOutputCallResponse item;
  ASSERT_TRUE(stream->Write(request) && stream->Read(&item));

  revoked = true;
  server.host.reauthenticate();
  EXPECT_EQ(stream->Finish().error_message(), "revoked");
}

TEST(GrpcHost, RefusesTokensThatNothingWouldCheck) {
  byname::Registry registry;
  byname::Options options;
  options.tokens = "tokens.txt";
  EXPECT_THROW(byname::GrpcHost(registry, options), std::invalid_argument);
}

}  // namespace
