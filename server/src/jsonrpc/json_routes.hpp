#pragma once

#include "http/exchange.hpp"

namespace byname::detail {

/// Whether the path is /rpc or lies under it.
bool is_json_call(const Request& request);
/// Checks the head. Returns null if it has answered already.
std::unique_ptr<Exchange> open_json_exchange(const Request& request, Responder& responder);
void refuse_json_call(const Request& request, Responder& responder, int http_status,
                      const Status& reason);

}  // namespace byname::detail
