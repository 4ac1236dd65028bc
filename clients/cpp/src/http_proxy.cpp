#include "http_proxy.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>

#include <array>
#include <byname/codec/base64.hpp>
#include <byname/http/reply_headers.hpp>
#include <byname/net/ascii.hpp>
#include <byname/net/carrier.hpp>
#include <ranges>

#include "settings.hpp"

namespace byname::detail::remote {
namespace {

constexpr std::size_t longest_proxy_answer = std::size_t{16} << 10U;

std::string_view first_set(std::initializer_list<const char*> variables) {
  for (const char* variable : variables) {
    if (const char* value = std::getenv(variable)) return value;
  }
  return {};
}

bool is_within(std::string_view host, std::string_view domain) {
  if (host.ends_with('.')) host.remove_suffix(1);
  if (domain.ends_with('.')) domain.remove_suffix(1);
  if (domain.starts_with('.')) domain.remove_prefix(1);
  if (domain.empty() || host.size() < domain.size()) return false;
  const std::size_t start = host.size() - domain.size();
  return same_ignoring_case(host.substr(start), domain) && (start == 0 || host[start - 1] == '.');
}

/// A proxy would take such a host for its own machine.
bool names_this_machine(const std::string& host) {
  in6_addr address{};
  if (inet_pton(AF_INET6, host.c_str(), &address) != 1 &&
      inet_pton(AF_INET6, ("::ffff:" + host).c_str(), &address) != 1) {
    return is_within(host, "localhost");
  }
  if (!IN6_IS_ADDR_V4MAPPED(&address)) {
    return IN6_IS_ADDR_LOOPBACK(&address) || IN6_IS_ADDR_UNSPECIFIED(&address);
  }
  // The networks 127 and 0.
  return address.s6_addr[12] == IN_LOOPBACKNET || address.s6_addr[12] == 0;
}

bool is_reached_directly(const std::string& host) {
  for (const auto part : std::views::split(first_set({"no_grpc_proxy", "no_proxy"}), ',')) {
    const std::string_view domain = without_blanks({part.begin(), part.end()});
    if (domain == "*" || is_within(host, domain)) return true;
  }
  return names_this_machine(host);
}

}  // namespace

std::optional<HttpProxy> HttpProxy::for_server(const Destination& server) {
  constexpr std::string_view scheme = "http://";
  std::string_view url = first_set({"grpc_proxy", "https_proxy", "http_proxy"});
  if (!url.starts_with(scheme) || is_reached_directly(server.host)) return std::nullopt;
  url.remove_prefix(scheme.size());
  HttpProxy proxy;
  proxy.request_ = fmt::format("CONNECT {0}:{1} HTTP/1.1\r\nHost: {0}:{1}\r\n",
                               as_url_host(server.host), server.port);
  if (const std::size_t at = url.rfind('@'); at != std::string_view::npos) {
    StringOutput credentials;
    write_base64(percent_decoded(url.substr(0, at)), credentials);
    proxy.request_ += fmt::format("Proxy-Authorization: Basic {}\r\n", credentials.view());
    url.remove_prefix(at + 1);
  }
  proxy.request_ += "\r\n";
  std::optional<Destination> destination = host_and_port(url.substr(0, url.find('/')), 80);
  if (!destination) {
    throw Error(Code::invalid_argument, "the environment's proxy is not http://host:port");
  }
  proxy.destination_ = std::move(*destination);
  return proxy;
}

std::string HttpProxy::open_tunnel(const FileDescriptor& socket, Clock::time_point limit,
                                   const Doorbell& stop) const {
  const iovec request{const_cast<char*>(request_.data()), request_.size()};
  if (write_socket(socket.get(), {&request, 1}) != request_.size()) return "the proxy hung up";
  // A byte at a time, since what follows the answer is the server's.
  std::string answer;
  while (!answer.ends_with("\r\n\r\n") && answer.size() < longest_proxy_answer) {
    std::array interests{pollfd{socket.get(), POLLIN, 0}, stop.interest()};
    await_events(interests, limit);
    if (interests[1].revents != 0 || Clock::now() >= limit)
      return "the proxy did not answer in time";
    char byte = 0;
    const std::optional<std::size_t> size = read_socket(socket.get(), {&byte, 1});
    if (!size) return "the proxy hung up";
    answer.append(*size, byte);
  }
  const std::string_view first_line = std::string_view(answer).substr(0, answer.find('\r'));
  const bool agrees = first_line.starts_with("HTTP/1.1 2") || first_line.starts_with("HTTP/1.0 2");
  return agrees ? "" : "the proxy answered " + quoted(first_line);
}

}  // namespace byname::detail::remote
