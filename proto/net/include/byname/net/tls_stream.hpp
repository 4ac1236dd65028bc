#pragma once

#include <openssl/bio.h>

#include <byname/memory/buffer.hpp>
#include <byname/net/carrier.hpp>
#include <byname/net/tls_context.hpp>

namespace byname::detail {

/// One end of TLS over a socket. It makes one system call for each read and each write,
/// and holds no buffer between them unless a record is part way through.
class TlsStream {
 public:
  /// The server's end.
  TlsStream(std::shared_ptr<const TlsContext> context, Carrier& socket);
  /// The client's end, which accepts only a certificate for `server_name`, a host or an IP address.
  /// `flush` sends its greeting.
  TlsStream(std::shared_ptr<const TlsContext> context, Carrier& socket,
            const std::string& server_name);

  /// As the socket's own. `read` needs well over 16 KiB of space, and runs the handshake. After a
  /// short `write`, the next must begin with the bytes that were left.
  std::optional<std::size_t> read(std::span<char> space);
  std::optional<std::size_t> write(std::span<const iovec> pieces);
  /// Sends what the handshake has left to send. False if the socket is full.
  bool flush();
  /// Tells the peer that nothing was cut off.
  void end_writing();
  /// Whether it ended because a handshake failed or a record was damaged.
  bool failed() const { return !failure_.empty(); }
  const std::string& failure() const { return failure_; }
  /// Whether the handshake is over, so that a client may write.
  bool is_established() const;

  /// The name in the peer's verified certificate, once the handshake is over.
  std::optional<std::string> certificate_name() const;
  bool trusted_by(const TlsContext& context) const;

 private:
  static const BIO_METHOD* plumbing();
  void fail();
  bool encrypt(std::span<const iovec> pieces);
  std::optional<std::size_t> send_sealed();

  std::shared_ptr<const TlsContext> context_;
  Carrier& socket_;
  OpenSsl<SSL> session_;
  /// During `read`: records that OpenSSL has yet to take.
  std::string_view arrived_;
  /// Records on their way out, and how much of them has gone.
  Buffer sealed_;
  std::size_t sent_ = 0;
  /// Bytes that are in `sealed_`, and that `write` has not yet reported as written.
  std::size_t unreported_ = 0;
  bool ended_ = false;
  std::string failure_;
};

}  // namespace byname::detail
