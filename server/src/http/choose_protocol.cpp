#include "http2/session.hpp"
#include "net/site.hpp"

namespace byname::detail {

std::unique_ptr<Protocol> choose_protocol(Connection& connection, std::string_view first_bytes) {
  constexpr std::string_view http2_opening = "PRI ";
  if (first_bytes.size() < http2_opening.size()) return nullptr;
  return make_http2_session(connection);
}

}  // namespace byname::detail
