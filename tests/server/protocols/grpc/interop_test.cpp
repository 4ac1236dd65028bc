// gRPC's interoperability cases, from protoc's grpc++ stubs.

#include <gmock/gmock.h>
#include <grpc/testing/test.grpc.pb.h>

#include "support/hosting_server.hpp"
#include "support/servers/grpc_fixture/test_service.hpp"

namespace {

namespace messages = grpc::testing;
using grpc::StatusCode;

constexpr std::array request_sizes{27182, 8, 1828, 45904};
constexpr std::array response_sizes{31415, 9, 2653, 58979};

messages::SimpleRequest large_request() {
  messages::SimpleRequest request;
  request.set_response_size(314159);
  request.mutable_payload()->mutable_body()->resize(271828);
  return request;
}

messages::StreamingOutputCallRequest exchange_request(std::size_t index) {
  messages::StreamingOutputCallRequest request;
  request.add_response_parameters()->set_size(response_sizes.at(index));
  request.mutable_payload()->mutable_body()->resize(request_sizes.at(index));
  return request;
}

class Interop : public testing::TestWithParam<std::string_view> {
 protected:
  Interop() {
    interop::expose_test_service(registry_);
    byname::Options options;
    options.listen = "127.0.0.1:0";
    options.admin_listen = "";
    options.grace = std::chrono::milliseconds(50);
    if (on_host()) {
      channel = hosting_.emplace(registry_, options).connect();
    } else {
      server_.emplace(registry_, options).start();
      channel = connect_to(server_->address());
    }
    stub = messages::TestService::NewStub(channel);
  }

  static bool on_host() { return GetParam() == "grpc_host"; }

  void expect_echoed_metadata() {
    const auto header = context.GetServerInitialMetadata().find("x-grpc-test-echo-initial");
    ASSERT_NE(header, context.GetServerInitialMetadata().end());
    EXPECT_EQ(header->second, "test_initial_metadata_value");
    const auto trailer = context.GetServerTrailingMetadata().find("x-grpc-test-echo-trailing-bin");
    ASSERT_NE(trailer, context.GetServerTrailingMetadata().end());
    EXPECT_EQ(trailer->second, "\xab\xab\xab");
  }
  void add_metadata_to_echo() {
    context.AddMetadata("x-grpc-test-echo-initial", "test_initial_metadata_value");
    context.AddMetadata("x-grpc-test-echo-trailing-bin", "\xab\xab\xab");
  }

 private:
  byname::Registry registry_;
  std::optional<byname::Server> server_;
  std::optional<HostingServer> hosting_;

 protected:
  std::shared_ptr<grpc::Channel> channel;
  std::unique_ptr<messages::TestService::Stub> stub;
  grpc::ClientContext context;
  messages::Empty empty;
  messages::SimpleResponse reply;
  messages::StreamingOutputCallResponse item;
  messages::StreamingInputCallResponse total;
};

INSTANTIATE_TEST_SUITE_P(, Interop, testing::Values("asio", "grpc_host"),
                         [](const auto& info) { return std::string(info.param); });

TEST_P(Interop, EmptyUnary) { EXPECT_TRUE(stub->EmptyCall(&context, {}, &empty).ok()); }

TEST_P(Interop, LargeUnaryWithCustomMetadata) {
  add_metadata_to_echo();
  ASSERT_TRUE(stub->UnaryCall(&context, large_request(), &reply).ok());
  EXPECT_EQ(reply.payload().body(), std::string(314159, '\0'));
  expect_echoed_metadata();
}

TEST_P(Interop, ClientCompressedUnary) {
  auto request = large_request();
  request.mutable_expect_compressed()->set_value(true);
  grpc::ClientContext probe;
  EXPECT_EQ(stub->UnaryCall(&probe, request, &reply).error_code(), StatusCode::INVALID_ARGUMENT);

  // grpc++ inflates a request without telling the service that it did.
  request.mutable_expect_compressed()->set_value(!on_host());
  context.set_compression_algorithm(GRPC_COMPRESS_GZIP);
  ASSERT_TRUE(stub->UnaryCall(&context, request, &reply).ok());
  EXPECT_EQ(reply.payload().body().size(), 314159);
}

TEST_P(Interop, ServerCompressedUnary) {
  auto request = large_request();
  request.mutable_response_compressed()->set_value(true);
  ASSERT_TRUE(stub->UnaryCall(&context, request, &reply).ok());
  EXPECT_EQ(reply.payload().body(), std::string(314159, '\0'));
}

TEST_P(Interop, ClientStreamingWithSomeItemsCompressed) {
  context.set_compression_algorithm(GRPC_COMPRESS_GZIP);
  const auto stream = stub->StreamingInputCall(&context, &total);
  for (const int size : request_sizes) {
    const bool compressed = size == request_sizes[0];
    messages::StreamingInputCallRequest request;
    request.mutable_payload()->mutable_body()->resize(size);
    request.mutable_expect_compressed()->set_value(compressed && !on_host());
    grpc::WriteOptions options;
    ASSERT_TRUE(stream->Write(request, compressed ? options : options.set_no_compression()));
  }
  stream->WritesDone();
  ASSERT_TRUE(stream->Finish().ok());
  EXPECT_EQ(total.aggregated_payload_size(), 74922);
}

TEST_P(Interop, ServerStreamingWithSomeItemsCompressed) {
  messages::StreamingOutputCallRequest request;
  for (const int size : response_sizes) {
    auto& wanted = *request.add_response_parameters();
    wanted.set_size(size);
    wanted.mutable_compressed()->set_value(size == response_sizes[0]);
  }
  const auto stream = stub->StreamingOutputCall(&context, request);
  std::vector<std::size_t> sizes;
  while (stream->Read(&item)) sizes.push_back(item.payload().body().size());
  EXPECT_TRUE(stream->Finish().ok());
  EXPECT_THAT(sizes, testing::ElementsAreArray(response_sizes));
}

TEST_P(Interop, PingPongWithCustomMetadata) {
  add_metadata_to_echo();
  const auto stream = stub->FullDuplexCall(&context);
  for (std::size_t i = 0; i < request_sizes.size(); ++i) {
    ASSERT_TRUE(stream->Write(exchange_request(i)) && stream->Read(&item));
    EXPECT_EQ(item.payload().body().size(), response_sizes.at(i));
  }
  stream->WritesDone();
  EXPECT_FALSE(stream->Read(&item));
  EXPECT_TRUE(stream->Finish().ok());
  expect_echoed_metadata();
}

TEST_P(Interop, EmptyStream) {
  const auto stream = stub->FullDuplexCall(&context);
  stream->WritesDone();
  EXPECT_FALSE(stream->Read(&item));
  EXPECT_TRUE(stream->Finish().ok());
}

TEST_P(Interop, StatusCodeAndSpecialMessage) {
  messages::SimpleRequest request;
  request.mutable_response_status()->set_code(StatusCode::UNKNOWN);
  request.mutable_response_status()->set_message("\t\nwhitespace\r\nand ☺ and 😈\t\n");
  messages::StreamingOutputCallRequest streamed;
  *streamed.mutable_response_status() = request.response_status();
  const auto stream = stub->FullDuplexCall(&context);
  stream->WriteLast(streamed, {});

  grpc::ClientContext unary;
  for (const grpc::Status& status : {stream->Finish(), stub->UnaryCall(&unary, request, &reply)}) {
    EXPECT_EQ(status.error_code(), StatusCode::UNKNOWN);
    EXPECT_EQ(status.error_message(), request.response_status().message());
  }
}

TEST_P(Interop, UnimplementedMethodAndService) {
  EXPECT_EQ(stub->UnimplementedCall(&context, {}, &empty).error_code(), StatusCode::UNIMPLEMENTED);
  grpc::ClientContext second;
  messages::UnimplementedService::Stub absent(channel);
  EXPECT_EQ(absent.UnimplementedCall(&second, {}, &empty).error_code(), StatusCode::UNIMPLEMENTED);
}

TEST_P(Interop, CancelAfterBegin) {
  const auto stream = stub->StreamingInputCall(&context, &total);
  context.TryCancel();
  EXPECT_EQ(stream->Finish().error_code(), StatusCode::CANCELLED);
}

TEST_P(Interop, CancelAfterFirstResponse) {
  const auto stream = stub->FullDuplexCall(&context);
  ASSERT_TRUE(stream->Write(exchange_request(0)) && stream->Read(&item));
  context.TryCancel();
  EXPECT_EQ(stream->Finish().error_code(), StatusCode::CANCELLED);
}

TEST_P(Interop, TimeoutOnSleepingServer) {
  context.set_deadline(std::chrono::system_clock::now() + std::chrono::milliseconds(20));
  const auto stream = stub->FullDuplexCall(&context);
  stream->Write({});
  EXPECT_EQ(stream->Finish().error_code(), StatusCode::DEADLINE_EXCEEDED);
}

}  // namespace
