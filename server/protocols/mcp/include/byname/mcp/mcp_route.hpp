#pragma once

#include <byname/call/http_route.hpp>

namespace byname::detail {

/// The Model Context Protocol at /mcp, over its transport "Streamable HTTP".
extern const HttpRoute mcp_route;

}  // namespace byname::detail
