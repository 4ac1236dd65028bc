#pragma once

#include <openssl/types.h>

#include <memory>
#include <string>

namespace byname::detail {

/// Owns an OpenSSL object.
template <class T>
using OpenSsl = std::unique_ptr<T, void (*)(T*)>;

/// Paths of PEM files, as `--tls-cert`, `--tls-key` and `--tls-client-ca` give them.
struct TlsFiles {
  std::string certificate;
  std::string key;
  /// If this is empty, clients are asked for no certificate.
  std::string client_authorities;
  bool client_certificate_is_optional = false;
};

/// The certificate, key and client authorities that new connections use. Immutable.
class TlsContext {
 public:
  /// Throws `std::runtime_error` with the flag, the file and the fault.
  explicit TlsContext(const TlsFiles& files);

  SSL_CTX* native() const { return context_.get(); }
  /// The text of `--tls-client-ca`.
  const std::string& authorities() const { return authorities_; }
  /// Whether the client certificate that `session` accepted under an earlier context is still good.
  bool trusts(const SSL* session) const;

 private:
  void use_identity(const TlsFiles& files);
  void ask_for_certificates(const TlsFiles& files);

  OpenSsl<SSL_CTX> context_;
  std::string authorities_;
};

/// The reason for this thread's first OpenSSL error. It clears them all.
std::string take_tls_error();

}  // namespace byname::detail
