#pragma once

#include "net/site.hpp"

namespace byname::detail {

/// HTTP/1.0 and 1.1. Requests on a connection are served one at a time, in order.
std::unique_ptr<Protocol> make_http1_session(Connection& connection);

}  // namespace byname::detail
