#pragma once

#include <byname/jsonrpc/json_exchange.hpp>

namespace byname::detail {

/// JSON-RPC 2.0: one call or a batch. Calls start in order, and are answered together in order.
std::unique_ptr<Exchange> open_envelope_exchange(JsonRequest request);

}  // namespace byname::detail
