#pragma once

#include <byname/client/options.hpp>
#include <byname/net/dialer.hpp>
#include <byname/net/tls_context.hpp>

// Checks what a caller configures. Each function throws `Error` that names the mistake.

namespace byname::detail::remote {

struct ConnectionSettings {
  ConnectionSettings(std::string_view given_address, const ClientOptions& options);

  /// As errors name it.
  std::string address;
  Destination destination;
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

/// Cut to a length that is safe to add to a time.
std::chrono::nanoseconds keepalive_of(const ClientOptions& options);

/// Checks the entries, and puts their keys in lower case.
void normalize_metadata(byname::Metadata& metadata);

}  // namespace byname::detail::remote
