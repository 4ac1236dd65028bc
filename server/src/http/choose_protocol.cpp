#include "http1/session.hpp"
#include "http2/session.hpp"
#include "net/site.hpp"

namespace byname::detail {

std::unique_ptr<Protocol> choose_protocol(Connection& connection, std::string_view first_bytes) {
  constexpr std::string_view http2_opening = "PRI ";
  if (first_bytes.starts_with(http2_opening)) return make_http2_session(connection);
  return http2_opening.starts_with(first_bytes) ? nullptr : make_http1_session(connection);
}

}  // namespace byname::detail
