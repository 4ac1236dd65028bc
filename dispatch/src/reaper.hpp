#pragma once

#include <byname/dispatch/binding.hpp>

namespace byname::detail {

/// Withdraws the services, and releases each as soon as no call is in flight on it: here if it can,
/// and otherwise later on a background thread.
void retire(std::vector<std::shared_ptr<Service>> services);

}  // namespace byname::detail
