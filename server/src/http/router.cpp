#include "explorer/page.hpp"
#include "grpc/grpc_exchange.hpp"
#include "http/admin.hpp"
#include "http/exchange.hpp"
#include "jsonrpc/json_routes.hpp"
#include "jsonrpc/web_access.hpp"

namespace byname::detail {

std::unique_ptr<Exchange> route_request(const Request& request, Responder& responder) {
  if (request.origin->peer->surplus && request.path != health_check_path) [[unlikely]] {
    const Status refusal = overload(too_many_connections(request.site));
    return refuse_request(request, responder, 429, refusal), nullptr;
  }
  // No web page can make a gRPC call, so only the rest needs its host checked.
  if (!request.site.admin && is_grpc(request)) return open_grpc_exchange(request, responder);
  if (const Status refusal = check_host(request); !refusal.ok()) {
    return refuse_request(request, responder, 403, refusal), nullptr;
  }
  if (request.site.admin) return serve_admin(request, responder);
  if (is_json_call(request)) return open_json_exchange(request, responder);
  if (serve_explorer(request, responder)) return nullptr;
  respond_with_text(responder, 404, "not found; calls go to POST /rpc or POST /rpc/<name>");
  return nullptr;
}

void refuse_request(const Request& request, Responder& responder, int http_status,
                    const Status& reason) {
  if (is_grpc(request)) return refuse_grpc(responder, reason);
  if (is_json_call(request)) return refuse_json_call(request, responder, http_status, reason);
  respond_with_text(responder, http_status, reason.message());
}

}  // namespace byname::detail
