#include "settings.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>

#include <algorithm>
#include <byname/execution/files.hpp>
#include <byname/reflection/names.hpp>
#include <byname/reflection/status.hpp>
#include <cstring>

namespace byname::detail::remote {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

[[noreturn]] void refuse(const std::string& mistake) {
  throw Error(Code::invalid_argument, mistake);
}

bool is_printable(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

/// A target's host in lower case, after any scheme that names hosts.
std::string host_of(std::string_view target) {
  if (target.starts_with("dns:") || target.starts_with("ipv4:") || target.starts_with("ipv6:")) {
    target.remove_prefix(target.find(':') + 1);
    target.remove_prefix(target.rfind('/') + 1);
  }
  std::string host(target.starts_with('[') ? target.substr(1, target.find(']') - 1)
                                           : target.substr(0, target.find(':')));
  if (host.ends_with('.')) host.pop_back();
  std::ranges::transform(host, host.begin(), lower);
  return host;
}

bool names_this_machine(const std::string& host) {
  in6_addr address{};
  if (inet_pton(AF_INET6, host.c_str(), &address) != 1 &&
      inet_pton(AF_INET6, ("::ffff:" + host).c_str(), &address) != 1) {
    return host == "localhost" || host.ends_with(".localhost") || host == "unix-abstract";
  }
  if (!IN6_IS_ADDR_V4MAPPED(&address)) {
    return IN6_IS_ADDR_LOOPBACK(&address) || IN6_IS_ADDR_UNSPECIFIED(&address);
  }
  // The networks 127 and 0.
  return address.s6_addr[12] == IN_LOOPBACKNET || address.s6_addr[12] == 0;
}

std::string read_pem(const std::string& path, std::string_view label) {
  if (path.empty()) return {};
  std::optional<std::string> text = read_file(path);
  if (!text) refuse(fmt::format("cannot read {}: {}", quoted(path), std::strerror(errno)));
  if (text->find(fmt::format("{}-----", label)) == std::string::npos) {
    refuse(fmt::format("{} holds no {} in PEM format", quoted(path), label));
  }
  return std::move(*text);
}

}  // namespace

ConnectionSettings::ConnectionSettings(std::string_view address, const ClientOptions& options)
    : authorities(read_pem(options.tls_ca, "CERTIFICATE")),
      certificate(read_pem(options.tls_cert, "CERTIFICATE")),
      key(read_pem(options.tls_key, "PRIVATE KEY")) {
  if (certificate.empty() != key.empty()) refuse("a client certificate and its key go together");
  address = trimmed(address);
  tls = options.tls || address.starts_with("https://") || !authorities.empty() || !key.empty() ||
        !options.tls_server_name.empty();
  const bool is_url = address.starts_with("https://") || address.starts_with("http://");
  if (is_url) {
    address.remove_prefix(address.find('/') + 2);
    if (address.ends_with('/')) address.remove_suffix(1);
  }
  // gRPC would take a bare port for an IPv4 address, and a URL's path for part of its port.
  if (address.find_first_not_of("0123456789") == std::string_view::npos || !is_printable(address) ||
      (is_url && address.find('/') != std::string_view::npos)) {
    refuse("expected an address such as localhost:50051, got " + quoted(address));
  }
  target = fmt::format("{}{}", address.starts_with(':') ? "localhost" : "", address);
  is_this_machine = names_this_machine(host_of(target));
  if (options.keepalive.count() < 0) refuse("keepalive is a time, or 0 for none; it is negative");

  std::string_view token = options.token;
  if (token.starts_with(byte_order_mark)) token.remove_prefix(byte_order_mark.size());
  token = trimmed(token);
  if (!is_printable(token)) refuse("a token is one line of printable ASCII");
  if (!token.empty()) authorization = fmt::format("Bearer {}", token);
}

void normalize_metadata(Metadata& metadata) {
  for (auto& [key, value] : metadata) {
    std::ranges::transform(key, key.begin(), lower);
    if (key.empty() ||
        key.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.") != std::string::npos) {
      refuse("the metadata key " + quoted(key) + " is not letters, digits, '-', '_' and '.'");
    }
    if (key == "authorization") refuse("give a token as the token option, not as metadata");
    if (key.starts_with("grpc-") || key.starts_with("byname-") || key == "content-type" ||
        key == "te" || key == "host") {
      refuse("the metadata key " + quoted(key) + " is reserved");
    }
    if (!key.ends_with("-bin") && !is_printable(value)) {
      refuse("the value of " + quoted(key) + " is not printable ASCII; end its key in -bin");
    }
  }
}

}  // namespace byname::detail::remote
