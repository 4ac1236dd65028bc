#include "listen_address.hpp"

#include <boost/asio/ip/v6_only.hpp>
#include <byname/net/ascii.hpp>
#include <charconv>

namespace byname::detail {
namespace {

namespace ip = boost::asio::ip;

/// At most one of each family.
std::vector<ip::address> addresses_of(boost::asio::io_context& context, std::string_view host) {
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (host.empty()) return {ip::address_v4::any(), ip::address_v6::any()};
  // Clients take it for either, whatever /etc/hosts says.
  if (same_ignoring_case(host, "localhost")) {
    return {ip::address_v4::loopback(), ip::address_v6::loopback()};
  }
  std::vector<ip::address> found;
  for (const auto& entry :
       ip::tcp::resolver(context).resolve(host, "", ip::tcp::resolver::flags())) {
    found.push_back(entry.endpoint().address());
  }
  const auto v4 = std::ranges::find_if(found, &ip::address::is_v4);
  const ip::address first = v4 != found.end() ? *v4 : found.front();
  // A name for loopback must not bring a public address with it.
  const auto second = std::ranges::find_if(found, [&first](const ip::address& other) {
    return other.is_v4() != first.is_v4() && other.is_loopback() == first.is_loopback();
  });
  return second == found.end() ? std::vector{first} : std::vector{first, *second};
}

ip::tcp::acceptor open_acceptor(boost::asio::io_context& context, const ip::tcp::endpoint& endpoint,
                                bool own_family_only) {
  // Asio's own sockets are not close-on-exec.
  const int socket = ::socket(endpoint.protocol().family(), SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (socket < 0) throw boost::system::system_error(errno, boost::system::system_category());
  ip::tcp::acceptor acceptor(context, endpoint.protocol(), socket);
  acceptor.set_option(ip::tcp::acceptor::reuse_address(true));
  if (own_family_only && endpoint.address().is_v6()) acceptor.set_option(ip::v6_only(true));
  acceptor.non_blocking(true);
  acceptor.bind(endpoint);
  acceptor.listen();
  return acceptor;
}

std::vector<ip::tcp::acceptor> open_acceptors(boost::asio::io_context& context,
                                              const std::vector<ip::address>& hosts,
                                              std::uint16_t port, bool port_is_shared) {
  std::vector<ip::tcp::acceptor> opened;
  for (const ip::address& host : hosts) {
    try {
      opened.push_back(open_acceptor(context, {host, port}, port_is_shared || hosts.size() > 1));
      port = opened.back().local_endpoint().port();
    } catch (const boost::system::system_error& error) {
      const int code = error.code().value();
      const bool lacks_family = code == EAFNOSUPPORT || code == EADDRNOTAVAIL;
      if (!lacks_family || (opened.empty() && &host == &hosts.back())) throw;
    }
  }
  return opened;
}

}  // namespace

std::vector<ip::tcp::acceptor> listen_on(boost::asio::io_context& context, std::string_view address,
                                         bool port_is_shared) {
  const std::size_t colon = address.rfind(':');
  std::uint16_t port = 0;
  const char* end = address.data() + address.size();
  const auto parsed = std::from_chars(address.data() + colon + 1, end, port);
  if (colon == std::string_view::npos || parsed.ec != std::errc() || parsed.ptr != end) {
    throw std::runtime_error("expected HOST:PORT, such as 127.0.0.1:50051, or unix:PATH");
  }
  // The port that the system picks for one family may be taken in the other.
  for (int tries_left = port == 0 ? 16 : 1;;) {
    try {
      return open_acceptors(context, addresses_of(context, address.substr(0, colon)), port,
                            port_is_shared);
    } catch (const boost::system::system_error& error) {
      if (--tries_left == 0 || error.code() != boost::asio::error::address_in_use) {
        throw std::runtime_error(error.code().message());
      }
    }
  }
}

}  // namespace byname::detail
