#pragma once

#include <byname/schema/dispatcher.hpp>

namespace byname::cli {

/// One TypeScript module, with the types of these services and a client for them. Its last line has
/// no newline. The methods must have passed `check_types`, as those of `Client::list` have.
std::string typescript_module(const std::vector<v1::ServiceInfo>& services);

}  // namespace byname::cli
