#pragma once

#include "http/exchange.hpp"

namespace byname::detail {

bool is_grpc(const Request& request);
std::unique_ptr<Exchange> open_grpc_exchange(const Request& request, Responder& responder);
/// Answers, with trailers only, a call that never started.
void refuse_grpc(Responder& responder, const Status& reason);

}  // namespace byname::detail
