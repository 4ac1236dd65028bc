#pragma once

#include <byname/call/http_route.hpp>

namespace byname::detail {

/// Connect and gRPC-Web, at gRPC's paths. It claims every POST to such a path, so it goes last.
extern const HttpRoute connect_route;

}  // namespace byname::detail
