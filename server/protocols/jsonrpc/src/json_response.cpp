#include <byname/codec/json_rpc.hpp>
#include <byname/http/reply_headers.hpp>
#include <byname/jsonrpc/json_response.hpp>

namespace byname::detail {

void JsonResponse::send(int http_status, Buffer json) {
  if (sent_) return;
  if (!json.empty()) json.push_back('\n');
  sent_ = true;
  if (started_) {
    responder_.send(std::move(json));
    return responder_.finish({});
  }
  ReplyHeaders headers;
  if (!json.empty()) headers.add("content-type", "application/json");
  if (http_status == 401) headers.add("www-authenticate", "Bearer");
  headers.add(headers_);
  responder_.respond(http_status, headers.list(), std::move(json));
}

void JsonResponse::fail(int http_status, const Failure& failure) {
  Buffer json;
  if (dialect_ == Dialect::plain) {
    write_plain_error(failure, json);
  } else {
    // MCP has no null id.
    write_json_rpc_error(dialect_ == Dialect::mcp ? "" : "null", json_rpc::invalid_request, failure,
                         json);
  }
  send(http_status, std::move(json));
}

void JsonResponse::start(std::string_view content_type) {
  if (std::exchange(started_, true)) return;
  ReplyHeaders headers;
  headers.add("content-type", content_type);
  headers.add(headers_);
  responder_.start(200, headers.list());
}

void JsonResponse::send_part(Buffer json) {
  start("application/json");
  responder_.send(std::move(json));
}

void JsonResponse::send_lines(Buffer lines) {
  start("application/x-ndjson");
  responder_.send(std::move(lines));
}

void JsonResponse::end_lines(const Failure& outcome, const HeaderBlock& trailers) {
  Buffer last;
  if (!outcome.status.ok()) {
    write_plain_error(outcome, last);
    // `fetch` cannot read trailers, so the space tells it from an item of the same shape.
    last.append(" \n");
  }
  send_lines(std::move(last));
  ReplyHeaders all;
  all.add("byname-status", code_name(outcome.status.code()));
  all.add(trailers);
  responder_.finish(all.list());
}

}  // namespace byname::detail
