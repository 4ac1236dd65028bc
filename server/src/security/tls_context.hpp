#pragma once

#include <openssl/types.h>

#include <byname/server/options.hpp>
#include <memory>

namespace byname::detail {

/// Owns an OpenSSL object.
template <class T>
using OpenSsl = std::unique_ptr<T, void (*)(T*)>;

/// The certificate, key and client authorities that new connections use. Immutable.
class TlsContext {
 public:
  /// Throws `std::runtime_error` with the flag, the file and the fault.
  explicit TlsContext(const Options& options);

  SSL_CTX* native() const { return context_.get(); }
  /// The text of `--tls-client-ca`.
  const std::string& authorities() const { return authorities_; }
  /// Whether the client certificate that `session` accepted under an earlier context is still good.
  bool trusts(const SSL* session) const;

 private:
  void use_identity(const Options& options);
  void ask_for_certificates(const Options& options);

  OpenSsl<SSL_CTX> context_;
  std::string authorities_;
};

/// The reason for this thread's first OpenSSL error. It clears them all.
std::string take_tls_error();

}  // namespace byname::detail
