#include <byname/jsonrpc/json_routes.hpp>

#include "envelope_exchange.hpp"
#include "plain_exchange.hpp"

namespace byname::detail {
namespace {

constexpr std::string_view rpc_path = "/rpc";

/// What follows "/rpc/", with any query; empty for JSON-RPC's own path.
std::string_view method_name(const Request& request) {
  std::string_view rest = request.path.substr(rpc_path.size());
  if (rest.starts_with('/')) rest.remove_prefix(1);
  return rest.starts_with('?') ? std::string_view() : rest;
}

Dialect dialect_of(const Request& request) {
  return method_name(request).empty() ? Dialect::json_rpc : Dialect::plain;
}

bool is_json_call(const Request& request) {
  const std::string_view path = request.path;
  return path.starts_with(rpc_path) &&
         (path == rpc_path || path[rpc_path.size()] == '/' || path[rpc_path.size()] == '?');
}

std::unique_ptr<Exchange> open_json_exchange(const Request& request, Responder& responder) {
  std::optional<JsonRequest> call = admit_json_request(request, responder, dialect_of(request));
  if (!call) return nullptr;
  const std::string_view name = method_name(request);
  if (name.empty()) return open_envelope_exchange(std::move(*call));
  if (name.find('?') == name.npos) return open_plain_exchange(std::move(*call), name);
  call->response.fail(400,
                      {{Code::invalid_argument, "arguments go in the JSON body, not in the URL"}});
  return nullptr;
}

void refuse_json_call(const Request& request, Responder& responder, int http_status,
                      const Status& reason) {
  refuse_json_request(request, responder, dialect_of(request), http_status, reason);
}

}  // namespace

const HttpRoute json_route{&is_json_call, &open_json_exchange, &refuse_json_call};

}  // namespace byname::detail
