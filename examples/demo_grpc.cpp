// The demo's objects on a grpc++ server as well as on byname's own.

#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server_builder.h>

#include <byname/grpc_host.hpp>
#include <iostream>

#include "demo.hpp"

int main(int argc, char** argv) {
  byname::Options options;
  const std::string address = demo::grpc_listen_address(options.parse(argc, argv));
  const std::string name = address.substr(0, address.rfind(':'));
  const bool loopback = name == "127.0.0.1" || name == "[::1]" || name == "localhost";
  if (!options.tokens.empty() || !options.tls_cert.empty() || !options.tls_client_ca.empty() ||
      !(loopback || options.allow_anonymous)) {
    std::cerr << "error: --grpc-listen serves anyone in plain text, so it goes without --tokens "
                 "and --tls-*, and needs a loopback HOST:PORT or --allow-anonymous\n";
    return 2;
  }

  byname::Registry registry;
  demo::expose_all(registry);
  byname::GrpcHost host(registry, options);

  int port = 0;
  grpc::ServerBuilder builder;
  builder.AddListeningPort(address, grpc::InsecureServerCredentials(), &port);
  // Otherwise a port in use would be shared silently.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.SetMaxReceiveMessageSize(
      static_cast<int>(std::min<std::size_t>(options.max_message_bytes, INT32_MAX)));
  host.add_to(builder);
  const std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (!server) {
    std::cerr << "error: cannot listen on " << address << " (--grpc-listen)\n";
    return 1;
  }

  const int exit_code = byname::serve(registry, options, [&](const byname::Server&) {
    std::cout << "grpc++ on " << name << ':' << port << '\n';
  });
  // Returning would wait for a method that outlasts the grace period.
  if (!host.stop(*server)) std::_Exit(exit_code);
  return exit_code;
}
