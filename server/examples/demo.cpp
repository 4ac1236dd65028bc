#include "demo.hpp"

#include <iostream>

int main(int argc, char** argv) {
  byname::Registry registry;
  demo::expose_calculator(registry);
  demo::expose_store(registry);
  demo::expose_contacts(registry);

  byname::Options options;
  if (const auto unknown = options.parse(argc, argv); !unknown.empty()) {
    std::cerr << "error: unknown argument " << unknown.front() << "; see --help\n";
    return 2;
  }
  return byname::serve(registry, options, [](const byname::Server& server) {
    std::cout << "Try:\n"
              << R"(  curl --json '{"a":2,"b":3}' )" << server.address()
              << "/rpc/demo.Calculator.add\n"
              << R"(  grpcurl -plaintext -d '{"a":2,"b":3}' )" << server.address()
              << " demo.Calculator/add" << std::endl;
  });
}
