#include <netinet/tcp.h>
#include <sys/socket.h>

#include <byname/net/shared_link.hpp>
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
  std::unique_ptr<SharedLink> link = nullptr;

  static void await(const std::shared_ptr<State>& state, tcp::socket::wait_type event,
                    bool State::* awaits, void (Observer::*tell)()) {
    if (std::exchange((*state).*awaits, true)) return;
    state->socket.async_wait(event, [state, awaits, tell](const boost::system::error_code&) {
      (*state).*awaits = false;
      if (state->observer != nullptr) (state->observer->*tell)();
    });
  }

  /// It goes on while the loop looks at the ring, since only the socket shows a death.
  static void await_wake_ups(const std::shared_ptr<State>& state) {
    state->socket.async_wait(tcp::socket::wait_read, [state](const boost::system::error_code&) {
      if (state->observer == nullptr) return;
      if (state->link->take_wake_ups()) await_wake_ups(state);
      state->report_link();
    });
  }

  static void await_link(const std::shared_ptr<State>& state, bool State::* awaits,
                         bool (SharedLink::*is_ready_or_sleeps)()) {
    if (!std::exchange((*state).*awaits, true) && ((*state->link).*is_ready_or_sleeps)()) {
      boost::asio::post(state->socket.get_executor(), [state] { state->report_link(); });
    }
  }

  void report_link() {
    if (observer != nullptr && awaits_writable && link->can_write_or_sleeps()) {
      awaits_writable = false;
      observer->on_writable();
    }
    if (observer != nullptr && awaits_readable && link->can_read_or_sleeps()) {
      awaits_readable = false;
      observer->on_readable();
    }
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

bool Socket::shares_memory() const { return state_->link != nullptr; }

bool Socket::is_request_for_link(std::string_view first_bytes) const {
  return first_bytes == SharedLink::greeting && peer_address() == unix_prefix;
}

std::optional<std::size_t> Socket::read(std::span<char> space) {
  const int descriptor = state_->socket.native_handle();
  const auto size = state_->link ? state_->link->read(space) : read_socket(descriptor, space);
  if (!size) return size;
  bytes_read_ += *size;
  if (bytes_read_ != *size || !is_request_for_link({space.data(), *size})) return size;
  state_->link = SharedLink::grant(descriptor);
  if (!state_->link) return std::nullopt;
  State::await_wake_ups(state_);
  return 0;
}

std::optional<std::size_t> Socket::write(std::span<const iovec> pieces) {
  if (state_->link) return state_->link->write(pieces);
  return write_socket(state_->socket.native_handle(), pieces);
}

void Socket::end_writing() { ::shutdown(state_->socket.native_handle(), SHUT_WR); }

bool Socket::has_input() const {
  if (state_->link) return state_->link->can_read();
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
  if (state_->link) {
    return State::await_link(state_, &State::awaits_readable, &SharedLink::can_read_or_sleeps);
  }
  State::await(state_, tcp::socket::wait_read, &State::awaits_readable, &Observer::on_readable);
}

void Socket::await_writable() {
  if (state_->link) {
    return State::await_link(state_, &State::awaits_writable, &SharedLink::can_write_or_sleeps);
  }
  State::await(state_, tcp::socket::wait_write, &State::awaits_writable, &Observer::on_writable);
}

}  // namespace byname::detail
