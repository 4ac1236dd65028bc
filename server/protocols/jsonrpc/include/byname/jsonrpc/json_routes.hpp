#pragma once

#include <byname/call/http_route.hpp>

namespace byname::detail {

/// JSON-RPC at /rpc, and plain calls under it.
extern const HttpRoute json_route;

}  // namespace byname::detail
