#pragma once

#include <byname/http/session.hpp>

namespace byname::detail {

/// HTTP/1.0 and 1.1. Requests on a connection are served one at a time, in order.
std::unique_ptr<HttpSession> make_http1_session(Connection& connection, HttpHandler& handler);

}  // namespace byname::detail
