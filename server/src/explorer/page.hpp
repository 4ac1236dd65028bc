#pragma once

#include "http/exchange.hpp"

namespace byname::detail {

/// Answers a GET of `/` or of one of the page's files. Returns false, having done nothing,
/// for any other request or if the explorer is off. The files hold nothing of the program's, so
/// they need no token.
bool serve_explorer(const Request& request, Responder& responder);

}  // namespace byname::detail
