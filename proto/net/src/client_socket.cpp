#include <byname/net/client_socket.hpp>
#include <byname/reflection/names.hpp>

namespace byname::detail {
namespace {

/// Few system calls for a large reply, and still in the cache when it is copied out.
constexpr std::size_t client_read_size = std::size_t{256} << 10U;

}  // namespace

ClientSocket::ClientSocket(FileDescriptor socket, std::shared_ptr<SharedLink> link,
                           std::shared_ptr<const TlsContext> tls, std::string server_name)
    : socket_(std::move(socket)), link_(std::move(link)), server_name_(std::move(server_name)) {
  Carrier& carrier = *this;
  if (tls) tls_ = std::make_unique<TlsStream>(std::move(tls), carrier, server_name_);
}

std::optional<std::size_t> ClientSocket::read(std::span<char> space) {
  if (!link_) return read_socket(socket_.get(), space);
  if (std::exchange(expects_wake_up_, false) || !link_->can_read()) link_->take_wake_ups();
  // A wake-up that was never needed may have stood before the socket's end.
  if (!link_->can_read()) link_->take_wake_ups();
  return link_->read(space);
}

bool ClientSocket::prepare_to_sleep() {
  if (!link_) return true;
  if (link_->can_read_or_sleeps() || (is_full_ && link_->can_write_or_sleeps())) return false;
  expects_wake_up_ = true;
  return true;
}

std::optional<std::string_view> ClientSocket::receive() {
  const std::span space(space_.reserve(client_read_size), client_read_size);
  const std::optional<std::size_t> size = tls_ ? tls_->read(space) : read(space);
  if (!size) return std::nullopt;
  return std::string_view(space.data(), *size);
}

bool ClientSocket::send(WriteQueue& output) {
  if (tls_ && (output.empty() || !tls_->is_established())) {
    is_full_ = !tls_->flush();
    return true;
  }
  is_full_ = false;
  while (!output.empty() && !is_full_) {
    const auto written = tls_ ? tls_->write(output.front()) : write(output.front());
    if (!written) return false;
    is_full_ = *written == 0;
    output.consume(*written);
  }
  return true;
}

std::string ClientSocket::failure() const {
  if (tls_ && tls_->failed()) {
    return "TLS with " + quoted(server_name_) + " failed: " + tls_->failure();
  }
  if (link_ && link_->is_damaged()) return "the shared memory was damaged";
  return "the connection was closed";
}

}  // namespace byname::detail
