#pragma once

#include "net/site.hpp"

namespace byname::detail {

/// HTTP/2 on nghttp2. The connection's next bytes are the client's preface.
std::unique_ptr<Protocol> make_http2_session(Connection& connection);

}  // namespace byname::detail
