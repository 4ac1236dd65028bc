#pragma once

#include <byname/grpc/call_terms.hpp>

namespace byname::detail {

enum class WebProtocol : std::uint8_t { connect_unary, connect_stream, grpc_web, grpc_web_text };

/// A content type, and what it stands for.
struct WebFormat {
  std::string_view content_type;
  WebProtocol protocol;
  Format format;
};

/// What a request's head settled, before its body.
struct WebRequest {
  const Request& http;
  Responder& responder;
  const WebFormat& in;
  /// The same, unless a gRPC-Web client asks for text.
  const WebFormat& out;
  CallTerms terms;
  /// To go with the response, whatever it turns out to be.
  HeaderBlock cors_headers;
};

/// Each answers with `refusal`, unless that is a success. A stream's HTTP status is always 200.
std::unique_ptr<Exchange> open_unary_exchange(WebRequest& request, int http_status, Status refusal);
std::unique_ptr<Exchange> open_stream_exchange(WebRequest& request, Status refusal);

}  // namespace byname::detail
