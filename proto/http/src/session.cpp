#include "http1/session.hpp"

#include <byname/http/session.hpp>

#include "http2/session.hpp"

namespace byname::detail {

std::unique_ptr<HttpSession> HttpSession::choose(Connection& connection, HttpHandler& handler,
                                                 std::string_view first_bytes) {
  constexpr std::string_view http2_opening = "PRI ";
  if (first_bytes.starts_with(http2_opening)) return make_http2_session(connection, handler);
  return http2_opening.starts_with(first_bytes) ? nullptr : make_http1_session(connection, handler);
}

void refuse_large_head(HttpHandler& handler, RequestHead& head, Responder& responder) {
  handler.note(HttpHandler::Event::headers_too_large);
  handler.refuse(head, responder, 431,
                 {Code::resource_exhausted, "the headers are over the limit of " +
                                                std::to_string(handler.limits().max_header_bytes) +
                                                " bytes (--max-header-bytes)"});
}

}  // namespace byname::detail
