#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <byname/execution/log.hpp>
#include <byname/net/tls_stream.hpp>

namespace byname::detail {
namespace {

constexpr std::size_t record_size = SSL3_RT_MAX_PLAIN_LENGTH;
/// One write seals about this much: few system calls, and still in the cache when it is sent.
constexpr std::size_t seal_batch = std::size_t{256} << 10U;

constexpr std::string_view reply_to_plain_http =
    "HTTP/1.1 400 Bad Request\r\ncontent-type: text/plain\r\ncontent-length: 35\r\n"
    "connection: close\r\n\r\nthis port speaks TLS; use https://\n";

std::string utf8_of(const ASN1_STRING* text) {
  unsigned char* bytes = nullptr;
  const int size = ASN1_STRING_to_UTF8(&bytes, text);
  std::string result(bytes, bytes + std::max(size, 0));
  OPENSSL_free(bytes);
  return result;
}

}  // namespace

TlsStream::TlsStream(std::shared_ptr<const TlsContext> context, Carrier& socket)
    : context_(std::move(context)),
      socket_(socket),
      session_(SSL_new(context_->native()), SSL_free) {
  BIO* bio = session_ ? BIO_new(plumbing()) : nullptr;
  if (bio == nullptr) throw std::bad_alloc();
  BIO_set_data(bio, this);
  SSL_set_bio(session_.get(), bio, bio);
  SSL_set_accept_state(session_.get());
}

TlsStream::TlsStream(std::shared_ptr<const TlsContext> context, Carrier& socket,
                     const std::string& server_name)
    : TlsStream(std::move(context), socket) {
  SSL* const session = session_.get();
  SSL_set_connect_state(session);
  X509_VERIFY_PARAM* const checks = SSL_get0_param(session);
  X509_VERIFY_PARAM_set_hostflags(checks, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
  const bool is_named =
      X509_VERIFY_PARAM_set1_ip_asc(checks, server_name.c_str()) == 1 ||
      (!server_name.empty() && X509_VERIFY_PARAM_set1_host(checks, server_name.c_str(), 0) == 1 &&
       SSL_set_tlsext_host_name(session, server_name.c_str()) == 1);
  if (!is_named)
    throw std::runtime_error("TLS cannot check the server's name: " + take_tls_error());
  SSL_do_handshake(session);
}

bool TlsStream::is_established() const { return SSL_is_init_finished(session_.get()) == 1; }

/// Has OpenSSL read from `arrived_` and write to `sealed_`.
const BIO_METHOD* TlsStream::plumbing() {
  static const BIO_METHOD* const method = [] {
    BIO_METHOD* made = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "byname");
    if (made == nullptr) throw std::bad_alloc();
    BIO_meth_set_read(made, [](BIO* bio, char* space, int size) {
      std::string_view& arrived = static_cast<TlsStream*>(BIO_get_data(bio))->arrived_;
      BIO_clear_retry_flags(bio);
      if (arrived.empty()) {
        BIO_set_retry_read(bio);
        return -1;
      }
      const std::size_t taken = arrived.copy(space, size);
      arrived.remove_prefix(taken);
      return static_cast<int>(taken);
    });
    BIO_meth_set_write(made, [](BIO* bio, const char* bytes, int size) {
      static_cast<TlsStream*>(BIO_get_data(bio))->sealed_.append(std::string_view(bytes, size));
      return size;
    });
    BIO_meth_set_ctrl(made, [](BIO*, int command, long, void*) -> long {
      return command == BIO_CTRL_FLUSH ? 1 : 0;
    });
    return made;
  }();
  return method;
}

std::optional<std::size_t> TlsStream::read(std::span<char> space) {
  if (ended_) return std::nullopt;
  // Records land further up the same space. Their text is shorter than they are, so it never
  // overtakes them, even with the rest of a record from the read before.
  const std::span<char> landing = space.subspan(SSL3_RT_MAX_PACKET_SIZE);
  const std::optional<std::size_t> received = socket_.read(landing);
  if (!received) return std::nullopt;
  arrived_ = {landing.data(), *received};

  // A method that runs on this thread may have left errors, which would be taken for ours.
  if (ERR_peek_error() != 0) ERR_clear_error();
  std::size_t size = 0;
  while (!arrived_.empty() || SSL_has_pending(session_.get()) == 1) {
    std::size_t opened = 0;
    if (SSL_read_ex(session_.get(), space.data() + size, space.size() - size, &opened) == 1) {
      size += opened;
      continue;
    }
    const int error = SSL_get_error(session_.get(), 0);
    ended_ = error != SSL_ERROR_WANT_READ;
    if (ended_ && error != SSL_ERROR_ZERO_RETURN) {
      fail();
      return std::nullopt;
    }
    break;
  }
  arrived_ = {};
  // A peer may draw alerts without ever reading them.
  if (sealed_.size() > 4 * seal_batch || (ended_ && size == 0)) return std::nullopt;
  if (!flush()) socket_.await_writable();
  return size;
}

void TlsStream::fail() {
  if (ERR_GET_REASON(ERR_peek_error()) == SSL_R_HTTP_REQUEST) sealed_ = Buffer(reply_to_plain_http);
  failure_ = take_tls_error();
  if (const long verdict = SSL_get_verify_result(session_.get()); verdict != X509_V_OK) {
    failure_ += std::string(": ") + X509_verify_cert_error_string(verdict);
  }
  log(Severity::debug, "TLS with " + socket_.peer_address() + " failed: " + failure_);
  flush();
}

bool TlsStream::encrypt(std::span<const iovec> pieces) {
  const auto seal = [this](std::string_view text) {
    std::size_t written = 0;
    return text.empty() || SSL_write_ex(session_.get(), text.data(), text.size(), &written) == 1;
  };
  // Short pieces share a record with their neighbours.
  Buffer joined;
  for (const iovec& piece : pieces) {
    std::string_view text(static_cast<const char*>(piece.iov_base),
                          std::min(piece.iov_len, seal_batch - unreported_));
    unreported_ += text.size();
    const bool last = &piece == &pieces.back() || unreported_ == seal_batch;
    if (!joined.empty()) {
      const std::string_view filling = text.substr(0, record_size - joined.size());
      joined.append(filling);
      text.remove_prefix(filling.size());
      if (!last && joined.size() < record_size) continue;
      if (!seal(joined.view())) return false;
      joined.set_size(0);
    }
    if (last) return seal(text);
    const std::size_t whole_records = text.size() - text.size() % record_size;
    if (!seal(text.substr(0, whole_records))) return false;
    joined.append(text.substr(whole_records));
  }
  return true;
}

std::optional<std::size_t> TlsStream::write(std::span<const iovec> pieces) {
  if (unreported_ == 0 && !encrypt(pieces)) {
    ERR_clear_error();
    return std::nullopt;
  }
  const std::optional<std::size_t> sent = send_sealed();
  if (!sent) return std::nullopt;
  // The last byte is reported only when every record has gone, which keeps the caller writing.
  const std::size_t written = sealed_.empty() ? unreported_ : std::min(*sent, unreported_ - 1);
  unreported_ -= written;
  return written;
}

std::optional<std::size_t> TlsStream::send_sealed() {
  if (sealed_.empty()) return 0;
  const iovec rest{sealed_.data() + sent_, sealed_.size() - sent_};
  const std::optional<std::size_t> sent = socket_.write({&rest, 1});
  sent_ += sent.value_or(0);
  if (sent_ == sealed_.size()) {
    sealed_ = {};
    sent_ = 0;
  }
  return sent;
}

// A broken socket shows on the next read or write.
bool TlsStream::flush() { return !send_sealed() || sealed_.empty(); }

void TlsStream::end_writing() {
  if (SSL_shutdown(session_.get()) < 0) ERR_clear_error();
  flush();
}

std::optional<std::string> TlsStream::certificate_name() const {
  const X509* certificate = SSL_get0_peer_certificate(session_.get());
  if (certificate == nullptr) return std::nullopt;
  const X509_NAME* subject = X509_get_subject_name(certificate);
  if (const int at = X509_NAME_get_index_by_NID(subject, NID_commonName, -1); at >= 0) {
    return utf8_of(X509_NAME_ENTRY_get_data(X509_NAME_get_entry(subject, at)));
  }
  const OpenSsl<GENERAL_NAMES> others(static_cast<GENERAL_NAMES*>(X509_get_ext_d2i(
                                          certificate, NID_subject_alt_name, nullptr, nullptr)),
                                      GENERAL_NAMES_free);
  for (int i = 0; i < sk_GENERAL_NAME_num(others.get()); ++i) {
    const GENERAL_NAME* name = sk_GENERAL_NAME_value(others.get(), i);
    if (name->type == GEN_URI || name->type == GEN_DNS || name->type == GEN_EMAIL) {
      return utf8_of(name->d.ia5);
    }
  }
  return std::string();
}

bool TlsStream::trusted_by(const TlsContext& context) const {
  if (context.authorities() == context_->authorities()) return true;
  // A handshake that is under way would go on to check against the old authorities.
  const bool will_verify =
      SSL_is_init_finished(session_.get()) == 0 && SSL_get_verify_mode(session_.get()) != 0;
  return !will_verify && context.trusts(session_.get());
}

}  // namespace byname::detail
