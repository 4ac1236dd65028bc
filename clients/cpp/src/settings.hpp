#pragma once

#include <byname/client/options.hpp>
#include <string_view>

// Checks what a caller configures before gRPC sees it: gRPC aborts on bad metadata, and reports a
// bad file only as a failure to connect. Each function throws `Error` that names the mistake.

namespace byname::detail::remote {

/// gRPC counts it in milliseconds, in 32 bits.
inline constexpr std::chrono::hours longest_keepalive{500};

struct ConnectionSettings {
  ConnectionSettings(std::string_view address, const ClientOptions& options);

  std::string target;
  /// A proxy would take such a target for its own machine.
  bool is_this_machine;
  /// The header's value, or empty.
  std::string authorization;
  bool tls;
  /// The contents of the PEM files.
  std::string authorities;
  std::string certificate;
  std::string key;
};

/// Checks the entries, and puts their keys in lower case.
void normalize_metadata(Metadata& metadata);

}  // namespace byname::detail::remote
