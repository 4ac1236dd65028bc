#include <byname/jsonrpc/json_routes.hpp>
#include <byname/net/ascii.hpp>
#include <byname/reflection/names.hpp>
#include <charconv>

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

/// The headers that this protocol gives a meaning.
struct JsonHeaders {
  std::string_view type;
  std::string_view encoding;
  std::optional<std::string_view> origin;
  std::optional<std::string_view> timeout;
  std::string_view int64 = "number";
  std::size_t length = 0;
  bool from_browser = false;

  explicit JsonHeaders(const Metadata& metadata) {
    for (const auto [key, value] : metadata) {
      if (key == "content-type") type = value;
      if (key == "content-encoding") encoding = value;
      if (key == "origin") origin = value;
      from_browser |= shows_a_browser(key);
      if (key == "byname-timeout") timeout = value;
      if (key == "byname-int64") int64 = value;
      if (key == "content-length") {
        std::from_chars(value.data(), value.data() + value.size(), length);
      }
    }
  }
};

/// A page needs no permission to POST a form or plain text anywhere, but does for these.
bool is_json_type(std::string_view type) {
  type = type.substr(0, std::min(type.find(';'), type.find(' ')));
  return same_ignoring_case(type, "application/json") ||
         same_ignoring_case(type, "application/json-rpc") ||
         same_ignoring_case(type, "application/jsonrequest");
}

/// Such as "250ms" or "1.5s".
Result<Clock::time_point> parse_json_timeout(const Lane& lane, std::string_view text) {
  constexpr double most_micros = 1e18;
  const char* end = text.data() + text.size();
  double count = -1;
  const std::string_view unit(std::from_chars(text.data(), end, count).ptr, end);
  if (!(count >= 0) || (unit != "s" && unit != "ms")) {
    return Status(Code::invalid_argument,
                  "byname-timeout: expected a time such as 250ms or 1.5s, got " + quoted(text));
  }
  const double micros = std::min(count * (unit == "s" ? 1e6 : 1e3), most_micros);
  return lane.deadline_after(static_cast<std::uint64_t>(micros), std::chrono::microseconds(1));
}

struct HttpRefusal {
  int http_status = 0;
  Status reason;
};

/// Fills in `call` as it goes.
HttpRefusal check_post(const Request& request, const JsonHeaders& headers, JsonRequest& call) {
  if (request.method != "POST") {
    call.response.headers().add("allow", "POST, OPTIONS");
    return {405, {Code::invalid_argument, "expected POST, got " + quoted(request.method)}};
  }
  if (!call.may_have_body && !headers.type.empty()) {
    return {415, wrong_content_type(headers.type)};
  }
  if (!headers.encoding.empty() && headers.encoding != "identity") {
    return {415,
            {Code::invalid_argument,
             "content-encoding: expected none, got " + quoted(headers.encoding)}};
  }
  if (method_name(request).find('?') != std::string_view::npos) {
    return {400, {Code::invalid_argument, "arguments go in the JSON body, not in the URL"}};
  }
  if (headers.int64 == "string") {
    call.spec.format = Format::json_with_int64_strings;
  } else if (headers.int64 != "number") {
    return {400,
            {Code::invalid_argument,
             "byname-int64: expected string or number, got " + quoted(headers.int64)}};
  }
  if (headers.timeout) {
    const auto deadline = parse_json_timeout(request.lane, *headers.timeout);
    if (!deadline.ok()) return {400, deadline.status()};
    call.spec.deadline = *deadline;
  }
  return {413, request.lane.check_message_size(headers.length)};
}

bool is_json_call(const Request& request) {
  const std::string_view path = request.path;
  return path.starts_with(rpc_path) &&
         (path == rpc_path || path[rpc_path.size()] == '/' || path[rpc_path.size()] == '?');
}

std::unique_ptr<Exchange> open_json_exchange(const Request& request, Responder& responder) {
  const JsonHeaders headers(request.origin->metadata);
  JsonRequest call{request.lane, JsonResponse(responder, dialect_of(request)),
                   CallSpec{{}, 0, Format::json, Carries::reply_streams, request.origin, {}},
                   !headers.from_browser || is_json_type(headers.type), headers.length};
  if (headers.origin) {
    Status allowed =
        request.web.check_origin(*headers.origin, request.host, call.response.headers());
    if (!allowed.ok()) {
      call.response.fail(403, {std::move(allowed)});
      return nullptr;
    }
  }
  if (request.method == "OPTIONS") {
    add_preflight_headers(request.origin->metadata, call.response.headers());
    call.response.send(204, {});
    return nullptr;
  }
  if (auto [http_status, reason] = check_post(request, headers, call); !reason.ok()) {
    call.response.fail(http_status, {std::move(reason)});
    return nullptr;
  }
  const std::string_view name = method_name(request);
  return name.empty() ? open_envelope_exchange(std::move(call))
                      : open_plain_exchange(std::move(call), name);
}

void refuse_json_call(const Request& request, Responder& responder, int http_status,
                      const Status& reason) {
  JsonResponse response(responder, dialect_of(request));
  if (const auto origin = request.origin->metadata.find("origin")) {
    // Only a page that may call can read why.
    std::ignore = request.web.check_origin(*origin, request.host, response.headers());
  }
  response.fail(http_status, {reason});
}

}  // namespace

const HttpRoute json_route{&is_json_call, &open_json_exchange, &refuse_json_call};

}  // namespace byname::detail
