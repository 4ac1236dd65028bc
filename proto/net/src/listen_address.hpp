#pragma once

#include <string_view>
#include <vector>

#include "asio.hpp"

namespace byname::detail {

/// Sockets that listen on one port for `host:port`: one for each address family that the host and
/// this machine have, IPv4 first. An empty host is every interface. No child process inherits them.
/// `[::]` takes IPv4 too, unless `port_is_shared` with another address.
/// Throws `std::runtime_error` with the reason.
std::vector<boost::asio::ip::tcp::acceptor> listen_on(boost::asio::io_context& context,
                                                      std::string_view address,
                                                      bool port_is_shared);

}  // namespace byname::detail
