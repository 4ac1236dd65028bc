#pragma once

#include <sys/uio.h>

#include <optional>
#include <span>
#include <string>

namespace byname::detail {

/// Moves bytes to and from a peer, and never blocks.
class Carrier {
 public:
  /// The bytes moved: 0 if it is not ready, and nothing at its end or on a failure.
  virtual std::optional<std::size_t> read(std::span<char> space) = 0;
  virtual std::optional<std::size_t> write(std::span<const iovec> pieces) = 0;
  /// Asks to be driven again once there is room to write.
  virtual void await_writable() = 0;
  virtual std::string peer_address() const = 0;

 protected:
  ~Carrier() = default;
};

/// A carrier's `read` and `write`, for a socket.
std::optional<std::size_t> read_socket(int descriptor, std::span<char> space);
std::optional<std::size_t> write_socket(int descriptor, std::span<const iovec> pieces);

}  // namespace byname::detail
