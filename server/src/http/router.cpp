#include <byname/proto/base64.hpp>
#include <ranges>

#include "grpc/grpc_exchange.hpp"
#include "http/admin.hpp"
#include "http/exchange.hpp"

namespace byname::detail {

std::unique_ptr<Exchange> route_request(const Request& request, Responder& responder) {
  if (request.site.admin) return serve_admin(request, responder), nullptr;
  if (is_grpc(request)) return open_grpc_exchange(request, responder);
  respond_with_text(responder, 404, "not found");
  return nullptr;
}

void refuse_request(const Request& request, Responder& responder, int http_status,
                    const Status& reason) {
  is_grpc(request) ? refuse_grpc(responder, reason)
                   : respond_with_text(responder, http_status, reason.message());
}

Status headers_too_large(Lane& lane) {
  lane.stats().refused(Refusal::header_bytes);
  return {Code::resource_exhausted, "the headers are over the limit of " +
                                        std::to_string(lane.options().max_header_bytes) +
                                        " bytes (--max-header-bytes)"};
}

void add_request_header(Metadata& metadata, std::string_view key, std::string_view value) {
  if (!is_binary_key(key)) [[likely]]
    return metadata.add(key, value);
  // A proxy may have joined several values with commas.
  for (const auto part : std::views::split(value, ',')) {
    std::string_view text(part.begin(), part.end());
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    Buffer room;
    if (const auto bytes = read_base64(text, room.reserve(base64_room(text)))) {
      metadata.add(key, *bytes);
    }
  }
  if (value.empty()) metadata.add(key, value);
}

void respond_with_text(Responder& responder, int status, std::string_view line) {
  static constexpr std::array<Header, 2> headers{
      {{"content-type", "text/plain; charset=utf-8"}, {"x-content-type-options", "nosniff"}}};
  Buffer body(line);
  body.push_back('\n');
  responder.respond(status, headers, std::move(body));
}

}  // namespace byname::detail
