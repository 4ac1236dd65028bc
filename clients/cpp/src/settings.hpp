#pragma once

#include <byname/client/options.hpp>
#include <byname/net/dialer.hpp>
#include <byname/net/tls_context.hpp>

#include "http_proxy.hpp"

// Checks what a caller configures. Each function throws `Error` that names the mistake.

namespace byname::detail::remote {

struct ConnectionSettings {
  ConnectionSettings(std::string_view given_address, const ClientOptions& options);

  /// As errors name it.
  std::string address;
  Destination destination;
  /// Whether the destination is a Unix socket that only sets up a `SharedLink`.
  bool shares_memory;
  std::optional<HttpProxy> proxy;
  /// HTTP's name for the server.
  std::string authority;
  /// The header's value, or empty.
  std::string authorization;
  /// Null for plain text.
  std::shared_ptr<const TlsContext> tls;
  /// What the server's certificate must bear.
  std::string server_name;
  std::chrono::nanoseconds keepalive;
  std::size_t max_reply_bytes;
};

/// Without spaces, tabs and line ends at either end.
std::string_view trimmed(std::string_view text);

/// Reads `host:port` or `[host]:port`. The port may be left out, and so may the host of this
/// machine.
std::optional<Destination> host_and_port(std::string_view text, std::uint16_t usual_port);
/// With an IPv6 address in brackets.
std::string as_url_host(const std::string& host);

/// Cut to a length that is safe to add to a time.
std::chrono::nanoseconds keepalive_of(const ClientOptions& options);

/// Checks the entries, and puts their keys in lower case.
void normalize_metadata(Metadata& metadata);

}  // namespace byname::detail::remote
