#pragma once

#include <byname/net/doorbell.hpp>
#include <byname/net/tls_stream.hpp>
#include <byname/net/write_queue.hpp>

namespace byname::detail {

/// A client's end of a connection, with or without TLS. It never blocks, and belongs to no loop.
class ClientSocket final : private Carrier {
 public:
  /// With `tls`, the server's certificate must bear `server_name`.
  ClientSocket(FileDescriptor socket, std::shared_ptr<const TlsContext> tls,
               std::string server_name);

  /// What has arrived, valid until the next call; or nothing at the end.
  std::optional<std::string_view> receive();
  /// Writes what the socket will take of `output`. False if it is broken.
  bool send(WriteQueue& output);
  /// Whether the last `send` stopped for want of room.
  bool is_full() const { return is_full_; }
  pollfd interest() const {
    return {socket_.get(), static_cast<short>(is_full_ ? POLLIN | POLLOUT : POLLIN), 0};
  }
  /// Why `receive` gave nothing.
  std::string failure() const;

 private:
  std::optional<std::size_t> read(std::span<char> space) override {
    return read_socket(socket_.get(), space);
  }
  std::optional<std::size_t> write(std::span<const iovec> pieces) override {
    return write_socket(socket_.get(), pieces);
  }
  void await_writable() override { is_full_ = true; }
  std::string peer_address() const override { return server_name_; }

  FileDescriptor socket_;
  std::string server_name_;
  std::unique_ptr<TlsStream> tls_;
  Buffer space_;
  bool is_full_ = false;
};

}  // namespace byname::detail
