#pragma once

#include "http/exchange.hpp"

namespace byname::detail {

/// /metrics, /healthz and /readyz.
void serve_admin(const Request& request, Responder& responder);

}  // namespace byname::detail
