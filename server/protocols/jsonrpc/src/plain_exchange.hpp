#pragma once

#include <byname/jsonrpc/json_exchange.hpp>

namespace byname::detail {

/// One call with bare arguments and a bare result, or with a stream of results as JSON lines.
std::unique_ptr<Exchange> open_plain_exchange(JsonRequest request, std::string_view name);

}  // namespace byname::detail
