#pragma once

#include <grpcpp/grpcpp.h>

#include <byname/grpc_host.hpp>

inline std::shared_ptr<grpc::Channel> connect_to(const std::string& address) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  return grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
}

/// A grpc++ server on a free loopback port, with a `GrpcHost` and perhaps a generated service.
class HostingServer {
 public:
  explicit HostingServer(byname::Registry& registry, const byname::Options& options = {},
                         byname::GrpcHost::Authenticator authenticator = {},
                         grpc::Service* generated = nullptr)
      : host(registry, options, std::move(authenticator)) {
    grpc::ServerBuilder builder;
    builder.AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port_);
    if (generated != nullptr) builder.RegisterService(generated);
    host.add_to(builder);
    server_ = builder.BuildAndStart();
  }
  ~HostingServer() { host.stop(*server_); }

  std::string address() const { return "127.0.0.1:" + std::to_string(port_); }
  std::shared_ptr<grpc::Channel> connect() const { return connect_to(address()); }

  byname::GrpcHost host;

 private:
  int port_ = 0;
  std::unique_ptr<grpc::Server> server_;
};
