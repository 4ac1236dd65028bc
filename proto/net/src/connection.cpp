#include <byname/net/connection.hpp>
#include <byname/net/tls_stream.hpp>

namespace byname::detail {
namespace {

/// Closing a socket with unread input resets it, which can destroy the last reply on its way. So a
/// finished connection first reads on, for at most this long, until the peer closes.
constexpr std::chrono::milliseconds linger_time(500);
/// One connection writes at most this much before the others get a round.
constexpr std::size_t bytes_per_flush = std::size_t{4} << 20U;
/// A socket that stays full for this long is on a slow link.
constexpr std::chrono::milliseconds slow_wait(100);

}  // namespace

Connection::Connection(Loop& loop, int socket, std::shared_ptr<const TlsContext> tls, Owner& owner)
    : loop_(loop), owner_(owner), socket_(loop.context(), socket, *this), last_heard_(loop.tick()) {
  if (tls) tls_ = std::make_unique<TlsStream>(std::move(tls), socket_);
  socket_.await_readable();
}

Connection::~Connection() = default;

bool Connection::wants_input() const {
  return phase_ != Phase::closed && !peer_ended_ && !(paused_ && phase_ == Phase::open);
}

void Connection::await_input() {
  try {
    if (wants_input()) socket_.await_readable();
  } catch (const std::bad_alloc&) {
    close();
    loop_.inbox()->nudge();
  }
}

void Connection::on_readable() {
  if (!look()) await_input();
}

bool Connection::look() {
  if (!wants_input()) return false;
  try {
    const std::span<char> space = loop_.read_space();
    const std::uint64_t read_before = socket_.bytes_read();
    const std::optional<std::size_t> size = tls_ ? tls_->read(space) : socket_.read(space);
    if (size == 0U && socket_.bytes_read() == read_before) return false;
    last_heard_ = loop_.tick();
    if (!size) {
      on_peer_ended();
      return true;
    }
    loop_.watch(*this, socket_.bytes_read() - read_before);
    if (*size > 0 && phase_ == Phase::open) {
      receive({space.data(), *size});
      owner_.on_read(*size);
    }
  } catch (const std::bad_alloc&) {
    close();
  }
  return true;
}

void Connection::on_peer_ended() {
  peer_ended_ = true;
  if (tls_ && tls_->failed()) owner_.on_tls_failure();
  if (!protocol_) return close();
  if (phase_ == Phase::open) protocol_->on_end();
}

void Connection::receive(std::string_view bytes) {
  if (protocol_) [[likely]] {
    return protocol_->on_data(bytes);
  }
  opening_.append(bytes);
  protocol_ = owner_.choose_protocol(opening_.view());
  if (protocol_) protocol_->on_data(Buffer(std::move(opening_)).view());
}

void Connection::on_writable() {
  last_heard_ = loop_.tick();
  const auto full_since = std::exchange(full_since_, std::nullopt);
  if (!slow_ && full_since && last_heard_ - *full_since > slow_wait) {
    slow_ = true;
    socket_.keep_little_unsent();
  }
  flush_soon();
}

void Connection::resume_reading() {
  if (std::exchange(paused_, false) && !peer_ended_) socket_.await_readable();
}

void Connection::flush_soon() {
  if (!std::exchange(deferred_, true)) loop_.defer(*this);
}

void Connection::run() {
  try {
    if (phase_ != Phase::closed) flush();
  } catch (const std::bad_alloc&) {
    close();
  }
  if (phase_ == Phase::closed) {
    protocol_.reset();
    return owner_.on_closed();
  }
  deferred_ = false;
  report_output();
}

void Connection::flush() {
  if (tls_ && output_.empty() && !tls_->flush()) return socket_.await_writable();
  for (std::size_t total = 0;;) {
    if (output_.empty() && protocol_ && phase_ == Phase::open) protocol_->on_writable();
    if (output_.empty() || phase_ == Phase::closed) break;
    if (total >= bytes_per_flush) return socket_.await_writable();
    const auto written = tls_ ? tls_->write(output_.front()) : socket_.write(output_.front());
    if (!written) return close();
    if (*written == 0) {
      if (!full_since_) full_since_ = loop_.now();
      return socket_.await_writable();
    }
    output_.consume(*written);
    total += *written;
    owner_.on_written(*written);
  }
  if (phase_ == Phase::finishing) linger();
}

void Connection::linger() {
  if (tls_) tls_->end_writing();
  if (peer_ended_) return close();
  phase_ = Phase::lingering;
  protocol_.reset();
  socket_.end_writing();
  socket_.await_readable();
  loop_.set_timer(*this, loop_.now() + linger_time);
}

void Connection::close_after_writing() {
  if (phase_ == Phase::open) phase_ = Phase::finishing;
  flush_soon();
}

void Connection::close() {
  phase_ = Phase::closed;
  flush_soon();
}

}  // namespace byname::detail
