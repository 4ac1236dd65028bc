#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

#include <byname/execution/log.hpp>
#include <byname/net/setting_file.hpp>
#include <byname/net/tls_context.hpp>

namespace byname::detail {
namespace {

/// For TLS 1.2, the ciphers that HTTP/2 allows.
constexpr const char* tls12_ciphers = "ECDHE+AESGCM:ECDHE+CHACHA20";

/// Without it, OpenSSL would prompt on the terminal.
int no_passphrase(char* /*space*/, int /*size*/, int /*writing*/, void* /*user*/) { return -1; }

OpenSsl<BIO> reader_of(const SettingFile& file) {
  return {BIO_new_mem_buf(file.text().data(), static_cast<int>(file.text().size())), BIO_free_all};
}

std::vector<OpenSsl<X509>> certificates_in(const SettingFile& file) {
  const auto reader = reader_of(file);
  std::vector<OpenSsl<X509>> all;
  while (X509* next = PEM_read_bio_X509_AUX(reader.get(), nullptr, no_passphrase, nullptr)) {
    all.emplace_back(next, X509_free);
  }
  const bool at_end = ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE;
  const std::string reason = take_tls_error();
  if (!at_end) file.refuse("a certificate is damaged: " + reason);
  if (all.empty()) file.refuse("expected PEM text that has a BEGIN CERTIFICATE line");
  return all;
}

int choose_http_version(SSL* /*session*/, const unsigned char** chosen, unsigned char* chosen_size,
                        const unsigned char* offered, unsigned offered_size, void* /*user*/) {
  static constexpr std::string_view ours = "\x02h2\x08http/1.1\x08http/1.0";
  return SSL_select_next_proto(const_cast<unsigned char**>(chosen), chosen_size,
                               reinterpret_cast<const unsigned char*>(ours.data()), ours.size(),
                               offered, offered_size) == OPENSSL_NPN_NEGOTIATED
             ? SSL_TLSEXT_ERR_OK
             : SSL_TLSEXT_ERR_ALERT_FATAL;
}

}  // namespace

std::string take_tls_error() {
  const char* reason = ERR_reason_error_string(ERR_peek_error());
  ERR_clear_error();
  return reason != nullptr ? reason : "no reason given";
}

TlsContext::TlsContext(SSL_CTX* made) : context_(made, SSL_CTX_free) {
  if (!context_) throw std::runtime_error("cannot start OpenSSL: " + take_tls_error());
  SSL_CTX_set_min_proto_version(native(), TLS1_2_VERSION);
  SSL_CTX_set_cipher_list(native(), tls12_ciphers);
  SSL_CTX_set_options(native(), SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_mode(native(), SSL_MODE_RELEASE_BUFFERS | SSL_MODE_NO_AUTO_CHAIN);
  SSL_CTX_set_read_ahead(native(), 1);
  SSL_CTX_set_session_cache_mode(native(), SSL_SESS_CACHE_OFF);
}

TlsContext::TlsContext(const TlsFiles& files) : TlsContext(SSL_CTX_new(TLS_server_method())) {
  SSL_CTX_set_alpn_select_cb(native(), choose_http_version, nullptr);
  use_identity("--tls-cert", files.certificate, "--tls-key", files.key);
  if (!files.client_authorities.empty()) ask_for_certificates(files);
}

TlsContext::TlsContext(const ClientTlsFiles& files) : TlsContext(SSL_CTX_new(TLS_client_method())) {
  static constexpr std::array<unsigned char, 3> only_http2{2, 'h', '2'};
  SSL_CTX_set_alpn_protos(native(), only_http2.data(), only_http2.size());
  SSL_CTX_set_verify(native(), SSL_VERIFY_PEER, nullptr);
  // A client has few connections, so it keeps their buffers between calls.
  SSL_CTX_clear_mode(native(), SSL_MODE_RELEASE_BUFFERS);
  if (!files.certificate.empty()) {
    use_identity("the certificate file", files.certificate, "the key file", files.key);
  }
  if (files.authorities.empty()) {
    SSL_CTX_set_default_verify_paths(native());
  } else {
    trust(SettingFile("the authorities file", files.authorities));
  }
}

void TlsContext::trust(const SettingFile& authorities) {
  X509_STORE* store = SSL_CTX_get_cert_store(native());
  for (const auto& authority : certificates_in(authorities)) {
    if (X509_STORE_add_cert(store, authority.get()) != 1 ||
        SSL_CTX_add_client_CA(native(), authority.get()) != 1) {
      authorities.refuse(take_tls_error());
    }
  }
  // An intermediate authority is trusted by itself, without the root and its other children.
  X509_STORE_set_flags(store, X509_V_FLAG_PARTIAL_CHAIN);
}

void TlsContext::use_identity(std::string_view chain_label, const std::string& chain_path,
                              std::string_view key_label, const std::string& key_path) {
  const SettingFile chain_file(chain_label, chain_path);
  const auto chain = certificates_in(chain_file);
  for (const auto& link : chain) {
    const auto added = link == chain.front() ? SSL_CTX_use_certificate(native(), link.get())
                                             : SSL_CTX_add1_chain_cert(native(), link.get());
    if (added != 1) chain_file.refuse(take_tls_error());
  }
  if (X509_cmp_current_time(X509_get0_notAfter(chain.front().get())) < 0) {
    log(Severity::warning, "the certificate in " + std::string(chain_label) + " has expired");
  }

  const SettingFile key_file(key_label, key_path);
  const OpenSsl<EVP_PKEY> key(
      PEM_read_bio_PrivateKey(reader_of(key_file).get(), nullptr, no_passphrase, nullptr),
      EVP_PKEY_free);
  const bool usable = key && X509_check_private_key(chain.front().get(), key.get()) == 1 &&
                      SSL_CTX_use_PrivateKey(native(), key.get()) == 1;
  ERR_clear_error();
  if (!key) key_file.refuse("expected a private key in PEM, with no passphrase");
  if (!usable)
    key_file.refuse("this is not the key of the first certificate in " + std::string(chain_label));
}

void TlsContext::ask_for_certificates(const TlsFiles& files) {
  const SettingFile file("--tls-client-ca", files.client_authorities);
  authorities_ = file.text();
  trust(file);
  SSL_CTX_set_verify(
      native(),
      SSL_VERIFY_PEER |
          (files.client_certificate_is_optional ? 0 : SSL_VERIFY_FAIL_IF_NO_PEER_CERT),
      nullptr);
  // A resumed session would skip the check, and lacks the chain that `trusts` needs.
  SSL_CTX_set_options(native(), SSL_OP_NO_TICKET);
  SSL_CTX_set_num_tickets(native(), 0);
}

bool TlsContext::trusts(const SSL* session) const {
  X509* certificate = SSL_get0_peer_certificate(session);
  if (certificate == nullptr) return true;
  const OpenSsl<X509_STORE_CTX> check(X509_STORE_CTX_new(), X509_STORE_CTX_free);
  const bool good = check &&
                    X509_STORE_CTX_init(check.get(), SSL_CTX_get_cert_store(native()), certificate,
                                        SSL_get_peer_cert_chain(session)) == 1 &&
                    X509_verify_cert(check.get()) == 1;
  ERR_clear_error();
  return good;
}

}  // namespace byname::detail
