#pragma once

#include <byname/byname.hpp>

namespace demo {

void expose_calculator(byname::Registry& registry);
void expose_store(byname::Registry& registry);
void expose_contacts(byname::Registry& registry);

inline void expose_all(byname::Registry& registry) {
  expose_calculator(registry);
  expose_store(registry);
  expose_contacts(registry);
}

/// The address in `--grpc-listen ADDR` or else in BYNAME_GRPC_LISTEN, or nothing. It exits if
/// `arguments`, which `Options::parse` handed back, hold anything else.
std::string grpc_listen_address(const std::vector<std::string>& arguments);

}  // namespace demo
