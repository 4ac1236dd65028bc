#include <sys/socket.h>

#include <byname/net/carrier.hpp>
#include <cerrno>

namespace byname::detail {
namespace {

std::optional<std::size_t> bytes_moved(ssize_t result) {
  if (result > 0) return result;
  if (result < 0 && (errno == EAGAIN || errno == EINTR)) return 0;
  return std::nullopt;
}

}  // namespace

std::optional<std::size_t> read_socket(int descriptor, std::span<char> space) {
  return bytes_moved(::recv(descriptor, space.data(), space.size(), MSG_DONTWAIT));
}

// Not through Asio, which gathers only 64 pieces in one write.
std::optional<std::size_t> write_socket(int descriptor, std::span<const iovec> pieces) {
  constexpr int flags = MSG_DONTWAIT | MSG_NOSIGNAL;
  if (pieces.size() == 1) {
    return bytes_moved(::send(descriptor, pieces[0].iov_base, pieces[0].iov_len, flags));
  }
  msghdr message{};
  message.msg_iov = const_cast<iovec*>(pieces.data());
  message.msg_iovlen = pieces.size();
  return bytes_moved(::sendmsg(descriptor, &message, flags));
}

}  // namespace byname::detail
