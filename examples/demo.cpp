#include "demo.hpp"

#include <unistd.h>

#include <filesystem>
#include <iostream>

int main(int argc, char** argv) {
  byname::Options options;
  if (!demo::grpc_listen_address(options.parse(argc, argv)).empty()) {
    const auto with_grpc = std::filesystem::read_symlink("/proc/self/exe").concat("-grpc");
    execv(with_grpc.c_str(), argv);
    std::cerr << "error: --grpc-listen needs " << with_grpc << ", which BYNAME_GRPC=ON builds\n";
    return 1;
  }

  byname::Registry registry;
  demo::expose_all(registry);
  return byname::serve(registry, options, [&options](const byname::Server& server) {
    // These commands carry no token, and do not speak TLS.
    if (options.log_format == "json" || !options.tokens.empty() || !options.tls_cert.empty())
      return;
    std::cout << "Try:\n"
              << R"(  curl --json '{"a":2,"b":3}' )" << server.address()
              << "/rpc/demo.Calculator.add\n"
              << R"(  grpcurl -plaintext -d '{"a":2,"b":3}' )" << server.address()
              << " demo.Calculator/add\n";
  });
}
