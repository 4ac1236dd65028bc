#pragma once

#include "http/exchange.hpp"

namespace byname::detail {

/// /metrics, /healthz and /readyz. Returns null if it has answered already.
std::unique_ptr<Exchange> serve_admin(const Request& request, Responder& responder);

}  // namespace byname::detail
