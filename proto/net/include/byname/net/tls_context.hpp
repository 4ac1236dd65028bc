#pragma once

#include <openssl/types.h>

#include <byname/net/setting_file.hpp>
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

/// Paths of a client's PEM files. Any may be empty; with no authorities, it trusts the system's.
struct ClientTlsFiles {
  std::string authorities;
  std::string certificate;
  std::string key;
};

/// The certificate, key and authorities that new connections use. Immutable.
class TlsContext {
 public:
  /// Throws `std::runtime_error` with the flag, the file and the fault.
  explicit TlsContext(const TlsFiles& files);
  explicit TlsContext(const ClientTlsFiles& files);

  SSL_CTX* native() const { return context_.get(); }
  /// The text of `--tls-client-ca`.
  const std::string& authorities() const { return authorities_; }
  /// Whether the client certificate that `session` accepted under an earlier context is still good.
  bool trusts(const SSL* session) const;

 private:
  explicit TlsContext(SSL_CTX* made);
  void use_identity(std::string_view chain_label, const std::string& chain_path,
                    std::string_view key_label, const std::string& key_path);
  void trust(const SettingFile& authorities);
  void ask_for_certificates(const TlsFiles& files);

  OpenSsl<SSL_CTX> context_;
  std::string authorities_;
};

/// The reason for this thread's first OpenSSL error. It clears them all.
std::string take_tls_error();

}  // namespace byname::detail
