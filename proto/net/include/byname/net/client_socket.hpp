#pragma once

#include <byname/net/shared_link.hpp>
#include <byname/net/tls_stream.hpp>
#include <byname/net/write_queue.hpp>

namespace byname::detail {

/// A client's end of a connection, with or without TLS. It never blocks, and belongs to no loop.
class ClientSocket final : private Carrier {
 public:
  /// What a thread needs in order to poll, which it may do while another uses or destroys the
  /// socket.
  struct Lookout {
    pollfd interest;
    std::shared_ptr<const SharedLink> link;
    bool awaits_room;

    /// With a link, `interest` stays quiet until `prepare_to_sleep`, and this answers for it.
    bool link_is_ready() const {
      return link && (link->can_read() || (awaits_room && link->can_write()));
    }
  };

  /// With a `link`, bytes go through that. With `tls`, the server's certificate must bear
  /// `server_name`.
  ClientSocket(FileDescriptor socket, std::shared_ptr<SharedLink> link,
               std::shared_ptr<const TlsContext> tls, std::string server_name);

  /// What has arrived, valid until the next call; or nothing at the end.
  std::optional<std::string_view> receive();
  /// Writes what the socket will take of `output`. False if it is broken.
  bool send(WriteQueue& output);
  pollfd interest() const {
    return {socket_.get(), static_cast<short>(is_full_ && !link_ ? POLLIN | POLLOUT : POLLIN), 0};
  }
  Lookout lookout() const { return {interest(), link_, is_full_}; }
  /// Comes between any use and a sleep on `interest`. False if there is work to do first.
  bool prepare_to_sleep();
  /// Whether there is input that `interest` may not show.
  bool has_unseen_input() const { return link_ && link_->can_read(); }
  /// Why `receive` gave nothing.
  std::string failure() const;

 private:
  std::optional<std::size_t> read(std::span<char> space) override;
  std::optional<std::size_t> write(std::span<const iovec> pieces) override {
    return link_ ? link_->write(pieces) : write_socket(socket_.get(), pieces);
  }
  void await_writable() override { is_full_ = true; }
  std::string peer_address() const override { return server_name_; }

  FileDescriptor socket_;
  std::shared_ptr<SharedLink> link_;
  std::string server_name_;
  std::unique_ptr<TlsStream> tls_;
  Buffer space_;
  /// Whether the last `send` stopped for want of room.
  bool is_full_ = false;
  bool expects_wake_up_ = false;
};

}  // namespace byname::detail
