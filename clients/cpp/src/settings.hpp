#pragma once

#include <byname/client/options.hpp>
#include <string_view>

// Checks what a caller configures before gRPC sees it: gRPC aborts on bad metadata, and reports a
// bad file only as a failure to connect. Each function throws `Error` that names the mistake.

namespace byname::detail::remote {

struct ConnectionSettings {
  ConnectionSettings(std::string_view address, const ClientOptions& options);

  std::string target;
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
