#pragma once

#include <byname/call/http_route.hpp>

namespace byname::detail {

/// /metrics, /healthz and /readyz. It claims every request.
extern const HttpRoute admin_route;

}  // namespace byname::detail
