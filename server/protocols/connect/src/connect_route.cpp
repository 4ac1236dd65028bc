#include <byname/connect/connect_route.hpp>
#include <byname/http/media_type.hpp>
#include <byname/http/reply_headers.hpp>
#include <charconv>

#include "web_request.hpp"

namespace byname::detail {
namespace {

using enum WebProtocol;

/// A page may send none of these to another site without asking first.
constexpr std::array<WebFormat, 10> web_formats{{
    {"application/proto", connect_unary, Format::protobuf},
    {"application/json", connect_unary, Format::protobuf_json},
    {"application/grpc-web+proto", grpc_web, Format::protobuf},
    {"application/grpc-web", grpc_web, Format::protobuf},
    {"application/grpc-web+json", grpc_web, Format::protobuf_json},
    {"application/connect+proto", connect_stream, Format::protobuf},
    {"application/connect+json", connect_stream, Format::protobuf_json},
    {"application/grpc-web-text", grpc_web_text, Format::protobuf},
    {"application/grpc-web-text+proto", grpc_web_text, Format::protobuf},
    {"application/grpc-web-text+json", grpc_web_text, Format::protobuf_json},
}};

const WebFormat* find_web_format(std::string_view content_type) {
  for (const WebFormat& known : web_formats) {
    if (is_media_type(content_type, known.content_type)) return &known;
  }
  return nullptr;
}

const WebFormat* reply_format(const Request& request, const WebFormat* in) {
  if (in->protocol != grpc_web ||
      !request.header("accept").starts_with("application/grpc-web-text")) {
    return in;
  }
  return find_web_format(in->format == Format::protobuf ? "application/grpc-web-text"
                                                        : "application/grpc-web-text+json");
}

Result<Clock::time_point> read_connect_timeout(const Lane& lane, std::string_view text) {
  constexpr std::size_t most_digits = 10;
  std::uint64_t count = 0;
  const char* end = text.data() + text.size();
  if (text.size() > most_digits || std::from_chars(text.data(), end, count).ptr != end) {
    return Status(Code::invalid_argument,
                  "connect-timeout-ms: expected up to ten digits, got " + quoted(text));
  }
  return lane.deadline_after(count, std::chrono::milliseconds(1));
}

const CallTerms::Keys& keys_of(WebProtocol protocol) {
  static constexpr CallTerms::Keys unary{"content-encoding", "accept-encoding",
                                         "connect-timeout-ms", &read_connect_timeout};
  static constexpr CallTerms::Keys stream{"connect-content-encoding", "connect-accept-encoding",
                                          "connect-timeout-ms", &read_connect_timeout};
  if (protocol == connect_unary) return unary;
  return protocol == connect_stream ? stream : CallTerms::grpc_keys;
}

HttpRefusal check_web_request(const Request& request, const WebFormat* format) {
  if (Status s = request.check_post(); !s.ok()) return {405, std::move(s)};
  if (format == nullptr) {
    const std::string_view given = request.header("content-type");
    return {415,
            {Code::invalid_argument,
             given.starts_with("application/grpc") && !request.http2 &&
                     !given.starts_with("application/grpc-")
                 ? "gRPC needs HTTP/2; over HTTP/1.1 use gRPC-Web or Connect"
                 : "content-type: expected application/proto, application/json, or a type of "
                   "Connect's streams or of gRPC-Web, got " +
                       quoted(given)}};
  }
  const std::string_view version = request.header("connect-protocol-version");
  if (version.empty() || version == "1") return {};
  return {400,
          {Code::invalid_argument, "connect-protocol-version: expected 1, got " + quoted(version)}};
}

/// `refusal` is the server's, or a success.
std::unique_ptr<Exchange> serve_web_request(const Request& request, Responder& responder,
                                            HttpRefusal refusal) {
  const WebFormat* known = find_web_format(request.header("content-type"));
  const WebFormat& format = known != nullptr && request.method == "POST" ? *known : web_formats[0];
  WebRequest web{request,
                 responder,
                 format,
                 *reply_format(request, &format),
                 {request.origin->metadata, keys_of(format.protocol)},
                 {}};
  Status allowed = request.check_origin(web.cors_headers);
  if (refusal.reason.ok()) refusal = {403, std::move(allowed)};
  if (refusal.reason.ok() && request.method == "OPTIONS") {
    add_preflight_headers(request.origin->metadata, web.cors_headers);
    ReplyHeaders head;
    head.add(web.cors_headers);
    responder.respond(204, head.list(), {});
    return nullptr;
  }
  if (refusal.reason.ok()) refusal = check_web_request(request, known);
  return format.protocol == connect_unary
             ? open_unary_exchange(web, refusal.http_status, std::move(refusal.reason))
             : open_stream_exchange(web, std::move(refusal.reason));
}

/// Connect's GET is claimed only to be told why not: any page could make its visitor send one.
bool is_web_call(const Request& request) {
  const std::string_view path = request.path_alone();
  const std::size_t slash = path.find('/', 1);
  if (slash == path.npos || slash != path.rfind('/')) return false;
  return request.method == "POST" || request.method == "OPTIONS" ||
         request.path.find("message=") != path.npos;
}

std::unique_ptr<Exchange> open_web_call(const Request& request, Responder& responder) {
  return serve_web_request(request, responder, {});
}

void refuse_web_call(const Request& request, Responder& responder, int http_status,
                     const Status& reason) {
  serve_web_request(request, responder, {http_status, reason});
}

}  // namespace

const HttpRoute connect_route{&is_web_call, &open_web_call, &refuse_web_call};

}  // namespace byname::detail
