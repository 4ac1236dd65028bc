#include <netinet/tcp.h>
#include <sys/socket.h>

#include <byname/net/socket.hpp>

#include "address.hpp"

namespace byname::detail {
namespace {

using boost::asio::ip::tcp;

}  // namespace

struct Socket::State {
  boost::asio::basic_stream_socket<tcp, boost::asio::io_context::executor_type> socket;
  Observer* observer;
  bool awaits_readable = false;
  bool awaits_writable = false;

  static void await(const std::shared_ptr<State>& state, tcp::socket::wait_type event,
                    bool State::* awaits, void (Observer::*tell)()) {
    if (std::exchange((*state).*awaits, true)) return;
    state->socket.async_wait(event, [state, awaits, tell](const boost::system::error_code&) {
      (*state).*awaits = false;
      if (state->observer != nullptr) (state->observer->*tell)();
    });
  }
};

Socket::Socket(boost::asio::io_context& context, int descriptor, Observer& observer)
    : state_(new State{decltype(State::socket)(context), &observer}) {
  // A failure here shows as one on the first read.
  boost::system::error_code error;
  error = state_->socket.assign(tcp::v4(), descriptor, error);
  if (error) ::close(descriptor);
  error = state_->socket.set_option(tcp::no_delay(true), error);
}

Socket::~Socket() {
  state_->observer = nullptr;
  boost::system::error_code ignored;
  ignored = state_->socket.close(ignored);
}

std::string Socket::peer_address() const {
  boost::system::error_code ignored;
  const tcp::endpoint peer = state_->socket.remote_endpoint(ignored);
  return peer.data()->sa_family == AF_UNIX ? std::string(unix_prefix) : address_text(peer);
}

std::optional<std::size_t> Socket::read(std::span<char> space) {
  return read_socket(state_->socket.native_handle(), space);
}

std::optional<std::size_t> Socket::write(std::span<const iovec> pieces) {
  return write_socket(state_->socket.native_handle(), pieces);
}

void Socket::end_writing() { ::shutdown(state_->socket.native_handle(), SHUT_WR); }

bool Socket::has_input() const {
  boost::system::error_code ignored;
  return state_->socket.available(ignored) > 0;
}

void Socket::keep_little_unsent() {
  constexpr int most_unsent = 256 << 10;
  setsockopt(state_->socket.native_handle(), IPPROTO_TCP, TCP_NOTSENT_LOWAT, &most_unsent,
             sizeof most_unsent);
}

void Socket::probe_after(std::chrono::milliseconds silence) {
  constexpr int probes = 3;
  constexpr std::int64_t most_seconds = 32'767;
  const auto idle = static_cast<int>(
      std::min(std::chrono::ceil<std::chrono::seconds>(silence).count(), most_seconds));
  const auto set = [descriptor = state_->socket.native_handle()](int level, int name, int value) {
    setsockopt(descriptor, level, name, &value, sizeof value);
  };
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
  set(IPPROTO_TCP, TCP_KEEPIDLE, idle);
  set(IPPROTO_TCP, TCP_KEEPINTVL, std::max(idle / probes, 1));
  set(IPPROTO_TCP, TCP_KEEPCNT, probes);
}

void Socket::await_readable() {
  State::await(state_, tcp::socket::wait_read, &State::awaits_readable, &Observer::on_readable);
}

void Socket::await_writable() {
  State::await(state_, tcp::socket::wait_write, &State::awaits_writable, &Observer::on_writable);
}

}  // namespace byname::detail
