#pragma once

#include <byname/http/exchange.hpp>
#include <byname/jsonrpc/errors.hpp>

namespace byname::detail {

enum class Dialect : std::uint8_t {
  json_rpc,  ///< POST /rpc
  plain,     ///< POST /rpc/<name>
  mcp,       ///< POST /mcp
};

/// The response to a request in one of those. Only the first `send` or `fail` counts.
class JsonResponse {
 public:
  JsonResponse(Responder& responder, Dialect dialect) : responder_(responder), dialect_(dialect) {}

  Responder& responder() const { return responder_; }

  /// To go with the response, whatever it turns out to be.
  HeaderBlock& headers() { return headers_; }

  /// The beginning, or more, of a JSON text with the status 200.
  void send_part(Buffer json);
  /// One JSON text or the rest of one, or no body if that is empty.
  void send(int http_status, Buffer json);
  /// An error object that stands for the whole request.
  void fail(int http_status, const Failure& failure);

  /// Whole lines of JSON. The first call begins the response.
  void send_lines(Buffer lines);
  /// The status is a trailer and, if it is a failure, also a last line.
  void end_lines(const Failure& outcome, const HeaderBlock& trailers);
  bool started() const { return started_; }

 private:
  void start(std::string_view content_type);

  Responder& responder_;
  HeaderBlock headers_;
  Dialect dialect_;
  bool started_ = false;
  bool sent_ = false;
};

}  // namespace byname::detail
