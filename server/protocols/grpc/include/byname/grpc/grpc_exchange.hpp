#pragma once

#include <byname/call/http_route.hpp>

namespace byname::detail {

extern const HttpRoute grpc_route;

}  // namespace byname::detail
