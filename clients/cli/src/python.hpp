#pragma once

#include <byname/schema/dispatcher.hpp>

namespace byname::cli {

/// One Python module, which gives the Python client the types of these services. Its last line has
/// no newline. The methods must have passed `check_types`, as those of `Client::list` have.
std::string python_module(const std::vector<v1::ServiceInfo>& services);

}  // namespace byname::cli
