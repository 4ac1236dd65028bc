#pragma once

#include <byname/http/session.hpp>

namespace byname::detail {

/// HTTP/2 on nghttp2. The connection's next bytes are the client's preface.
std::unique_ptr<HttpSession> make_http2_session(Connection& connection, HttpHandler& handler);

}  // namespace byname::detail
