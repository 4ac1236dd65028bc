#pragma once

#include "asio.hpp"

namespace byname::detail {

inline constexpr std::string_view unix_prefix = "unix:";

/// `host:port`, with an IPv6 host in brackets.
inline std::string address_text(const boost::asio::ip::tcp::endpoint& endpoint) {
  const std::string host = endpoint.address().to_string();
  return (endpoint.address().is_v6() ? '[' + host + ']' : host) + ':' +
         std::to_string(endpoint.port());
}

}  // namespace byname::detail
