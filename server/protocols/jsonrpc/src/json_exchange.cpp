#include <byname/http/media_type.hpp>
#include <byname/jsonrpc/json_exchange.hpp>
#include <byname/reflection/names.hpp>
#include <charconv>

namespace byname::detail {
namespace {

/// The headers that this protocol gives a meaning.
struct JsonHeaders {
  std::string_view type;
  std::string_view encoding;
  std::optional<std::string_view> timeout;
  std::string_view int64 = "number";
  bool from_browser = false;

  explicit JsonHeaders(const HeaderBlock& metadata) {
    for (const auto [key, value] : metadata) {
      if (key == "content-type") type = value;
      if (key == "content-encoding") encoding = value;
      from_browser |= shows_a_browser(key);
      if (key == "byname-timeout") timeout = value;
      if (key == "byname-int64") int64 = value;
    }
  }
};

/// A page needs no permission to POST a form or plain text anywhere, but does for these.
bool is_json_type(std::string_view type) {
  return is_media_type(type, "application/json") || is_media_type(type, "application/json-rpc") ||
         is_media_type(type, "application/jsonrequest");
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

Status wrong_content_type(std::string_view given) {
  return {Code::invalid_argument, "content-type: expected application/json, got " + quoted(given)};
}

/// Fills in `call` as it goes.
HttpRefusal check_post(const Request& request, const JsonHeaders& headers, JsonRequest& call) {
  if (Status s = request.check_post(); !s.ok()) {
    call.response.headers().add("allow", "POST, OPTIONS");
    return {405, std::move(s)};
  }
  if (!call.may_have_body && !headers.type.empty()) {
    return {415, wrong_content_type(headers.type)};
  }
  if (!headers.encoding.empty() && headers.encoding != "identity") {
    return {415,
            {Code::invalid_argument,
             "content-encoding: expected none, got " + quoted(headers.encoding)}};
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
  return {413, request.lane.check_message_size(call.declared_size)};
}

}  // namespace

std::optional<JsonRequest> admit_json_request(const Request& request, Responder& responder,
                                              Dialect dialect) {
  const JsonHeaders headers(request.origin->metadata);
  JsonRequest call{request.lane, JsonResponse(responder, dialect),
                   CallSpec{{}, 0, Format::json, Carries::reply_streams, request.origin, {}},
                   !headers.from_browser || is_json_type(headers.type), request.declared_size()};
  if (headers.from_browser) {
    if (Status s = request.check_origin(call.response.headers()); !s.ok()) {
      call.response.fail(403, {std::move(s)});
      return std::nullopt;
    }
  }
  if (request.method == "OPTIONS") {
    add_preflight_headers(request.origin->metadata, call.response.headers());
    call.response.send(204, {});
    return std::nullopt;
  }
  if (auto [http_status, reason] = check_post(request, headers, call); !reason.ok()) {
    call.response.fail(http_status, {std::move(reason)});
    return std::nullopt;
  }
  return call;
}

void refuse_json_request(const Request& request, Responder& responder, Dialect dialect,
                         int http_status, const Status& reason) {
  JsonResponse response(responder, dialect);
  // Only a page that may call can read why.
  std::ignore = request.check_origin(response.headers());
  response.fail(http_status, {reason});
}

void JsonExchange::on_data(std::string_view bytes) {
  if (!may_have_body_) return refuse_body(415, wrong_content_type(""));
  BodyExchange::on_data(bytes);
}

}  // namespace byname::detail
