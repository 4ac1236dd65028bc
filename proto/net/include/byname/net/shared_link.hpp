#pragma once

#include <sys/uio.h>

#include <byname/net/doorbell.hpp>
#include <byname/net/ring.hpp>
#include <byname/reflection/status.hpp>
#include <memory>

namespace byname::detail {

/// One end of a connection through shared memory: a ring each way, beside a Unix socket that
/// carries only wake-ups and shows when the peer has gone. The socket stays its owner's.
///
/// The client's first bytes on the socket are `greeting`, and the server answers with the memory.
/// It is sealed, so that neither end can shrink it under the other.
class SharedLink {
 public:
  struct Memory {
    Ring to_server;
    Ring to_client;
  };
  /// No HTTP request or TLS record begins like this. It ends a line, so other servers refuse it.
  static constexpr std::string_view greeting = "\1byname shm 1\r\n\r\n";

  /// The server's end, after the greeting. Null if the memory could not be made or sent.
  static std::unique_ptr<SharedLink> grant(int socket);
  /// The client's end. It blocks until `limit` at most, or until `stop` rings.
  static Result<std::unique_ptr<SharedLink>> request(int socket, Clock::time_point limit,
                                                     const Doorbell& stop);

  /// As a `Carrier`'s. What the peer wrote before it went can still be read.
  std::optional<std::size_t> read(std::span<char> space);
  std::optional<std::size_t> write(std::span<const iovec> pieces);
  /// Whether one of those failed because the peer's count was impossible.
  bool is_damaged() const { return is_damaged_; }

  /// Whether those would give anything but 0. Any thread may ask.
  bool can_read() const { return has_ended_ || in_.is_ready(); }
  bool can_write() const { return has_ended_ || out_.is_ready(); }
  /// The same, but after false the socket turns readable when the answer changes.
  bool can_read_or_sleeps() { return has_ended_ || in_.is_ready_or_sleeps(); }
  bool can_write_or_sleeps() { return has_ended_ || out_.is_ready_or_sleeps(); }
  /// Reads the socket. False once the peer has gone.
  bool take_wake_ups();

 private:
  struct Unmap {
    void operator()(Memory* memory) const;
  };
  using Mapping = std::unique_ptr<Memory, Unmap>;

  static Mapping map(const FileDescriptor& file);
  SharedLink(int socket, Mapping memory, Ring Memory::* in, Ring Memory::* out);
  void publish();
  void wake_peer() const;

  const int socket_;
  const Mapping memory_;
  RingReader in_;
  RingWriter out_;
  std::atomic<bool> has_ended_ = false;
  bool is_damaged_ = false;
};

}  // namespace byname::detail
