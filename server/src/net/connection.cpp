#include "net/connection.hpp"

#include <random>

#include "net/loop.hpp"
#include "security/credentials.hpp"
#include "security/tls_stream.hpp"

namespace byname::detail {
namespace {

/// Closing a socket with unread input resets it, which can destroy the last reply on its way. So a
/// finished connection first reads on, for at most this long, until the peer closes.
constexpr std::chrono::milliseconds linger_time(500);
/// One connection writes at most this much before the others get a round.
constexpr std::size_t bytes_per_flush = std::size_t{4} << 20U;
/// A connection past the limit has this long to hear its refusal, and as long again to leave.
constexpr std::chrono::seconds surplus_time(1);

/// Up to a fifth early, so that connections that came together do not all come back together.
Clock::time_point retirement_time(const Lane& lane, const Site& site) {
  const Clock::duration age = lane.options().max_connection_age;
  if (site.admin || age == Clock::duration::zero()) return Clock::time_point::max();
  thread_local std::minstd_rand chance(std::random_device{}());
  return lane.now() + age - age / 5000 * static_cast<int>(chance() % 1000);
}

}  // namespace

Connection::Connection(Loop& loop, Site& site, int socket, bool surplus)
    : loop_(loop),
      lane_(loop.lane()),
      site_(site),
      socket_(loop.context(), socket, *this),
      peer_(std::make_shared<const Peer>(socket_.peer_address(), std::nullopt, surplus,
                                         std::make_shared<Share>(lane_.ledger()))),
      unsent_(*peer_->share, Holding::reply),
      last_progress_(lane_.tick()),
      last_heard_(last_progress_),
      retire_at_(surplus ? lane_.now() + surplus_time : retirement_time(lane_, site)) {
  if (site.tls != nullptr) {
    tls_ = std::make_unique<TlsStream>(site.tls->tls(), socket_, lane_.stats());
  }
  if (const auto silence = lane_.options().keepalive; silence.count() > 0)
    socket_.probe_after(silence);
  if (!site.admin) {
    lane_.stats().connections.add();
    lane_.stats().connections_accepted.add();
  }
  expire();
  socket_.await_readable();
}

Connection::~Connection() {
  protocol_.reset();
  if (!site_.admin) lane_.stats().connections.add(-1);
  --site_.connections;
  if (peer_->surplus) --site_.surplus;
}

void Connection::on_readable() {
  if (phase_ == Phase::closed || (paused_ && phase_ == Phase::open)) return;
  const std::span<char> space = loop_.read_space();
  const std::optional<std::size_t> size = tls_ ? tls_->read(space) : socket_.read(space);
  last_heard_ = lane_.tick();
  if (!size) {
    peer_ended_ = true;
    if (!protocol_ || phase_ == Phase::lingering) return close();
    if (phase_ == Phase::open) protocol_->on_end();
    return;
  }
  if (*size > 0 && phase_ == Phase::open) {
    count_moved(*size);
    if (!site_.admin) lane_.stats().bytes_received.add(static_cast<std::int64_t>(*size));
    try {
      receive({space.data(), *size});
    } catch (const std::bad_alloc&) {
      return close();
    }
  }
  if (!paused_ || phase_ != Phase::open) socket_.await_readable();
}

void Connection::on_writable() {
  // A full socket empties only as the peer reads.
  last_heard_ = lane_.tick();
  flush_soon();
}

void Connection::receive(std::string_view bytes) {
  if (protocol_) [[likely]] {
    return protocol_->on_data(bytes);
  }
  if (tls_) {
    peer_ = std::make_shared<const Peer>(peer_->address, tls_->certificate_name(), peer_->surplus,
                                         peer_->share);
  }
  opening_.append(bytes);
  protocol_ = choose_protocol(*this, opening_.view());
  if (!protocol_) return;
  protocol_->on_data(Buffer(std::move(opening_)).view());
  if (draining_) protocol_->on_drain();
}

void Connection::resume_reading() {
  if (std::exchange(paused_, false) && !peer_ended_) socket_.await_readable();
}

void Connection::flush_soon() {
  if (!std::exchange(deferred_, true)) lane_.defer(*this);
}

void Connection::run() {
  try {
    if (phase_ != Phase::closed) flush();
  } catch (const std::bad_alloc&) {
    close();
  }
  if (phase_ == Phase::closed) {
    delete this;
  } else {
    deferred_ = false;
    count_output();
  }
}

std::optional<std::size_t> Connection::write(std::span<const iovec> pieces) {
  return tls_ ? tls_->write(pieces) : socket_.write(pieces);
}

void Connection::flush() {
  if (tls_ && output_.empty() && !tls_->flush()) return socket_.await_writable();
  for (std::size_t total = 0;;) {
    if (output_.empty() && protocol_ && phase_ == Phase::open) protocol_->on_writable();
    if (output_.empty() || phase_ == Phase::closed) break;
    const auto written = total < bytes_per_flush ? write(output_.front()) : 0;
    if (!written) return close();
    if (*written == 0) {
      backed_up_ = total < bytes_per_flush;
      return socket_.await_writable();
    }
    written_ += *written;
    output_.consume(*written);
    total += *written;
    count_moved(*written);
    if (!site_.admin) lane_.stats().bytes_sent.add(static_cast<std::int64_t>(*written));
  }
  backed_up_ = false;
  if (phase_ != Phase::finishing) return;
  if (tls_) tls_->end_writing();
  if (peer_ended_) return close();
  phase_ = Phase::lingering;
  protocol_.reset();
  socket_.end_writing();
  socket_.await_readable();
  check_again_after(linger_time);
}

void Connection::check_trust(const TlsContext& context) {
  if (tls_ && !tls_->trusted_by(context)) close();
}

void Connection::drain() {
  if (phase_ != Phase::open || std::exchange(draining_, true)) return;
  // A peer that has only just connected gets a moment to send its request.
  protocol_ ? protocol_->on_drain() : check_again_after(linger_time);
}

void Connection::close_after_writing() {
  if (phase_ == Phase::open) phase_ = Phase::finishing;
  flush_soon();
}

void Connection::close() {
  phase_ = Phase::closed;
  flush_soon();
}

void Connection::check_again_after(Clock::duration delay) {
  lane_.set_timer(*this, lane_.now() + delay);
}

void Connection::count_moved(std::size_t bytes) {
  moved_ += bytes;
  if (moved_ < least_progress) return;
  moved_ = 0;
  last_busy_ = last_progress_ = lane_.now();
}

/// A reader may pause for as long as it likes while that costs nobody else anything.
void Connection::cut_reader_if_in_the_way() {
  const Clock::time_point now = lane_.now();
  const Share& own = share();
  if (written_ >= least_progress || (own.held(Holding::reply) == 0 && output_.empty())) {
    written_ = 0;
    last_read_by_peer_ = now;
  }
  if (now - last_read_by_peer_ < lane_.options().stall_timeout) return;
  const bool own_calls_wait = protocol_ && protocol_->has_several_requests() && !own.lines.empty();
  if (!own_calls_wait && !own.budget->starved(now) && site_.connections < site_.max_served) return;
  last_read_by_peer_ = now;
  if (!output_.empty() || !protocol_) {
    if (!site_.admin) lane_.stats().refused(Refusal::stalled_peer);
    return close();
  }
  protocol_->cut_unread_responses(reader_in_the_way());
}

bool Connection::peer_is_dead(bool has_calls) {
  const Clock::duration patience = lane_.options().keepalive;
  const Clock::time_point now = lane_.now();
  if (!has_calls) last_heard_ = now;
  if (patience == Clock::duration::zero() || now - last_heard_ < patience) return false;
  if (pinged_at_ <= last_heard_) {
    if (protocol_ && protocol_->ping()) pinged_at_ = now;
    return false;
  }
  // The answer may be there, if it is this process that has been held up.
  return now - pinged_at_ >= patience && !socket_.has_input();
}

void Connection::expire() {
  const Clock::time_point now = lane_.now();
  if (phase_ == Phase::lingering || (draining_ && (!protocol_ || peer_->surplus))) return close();
  using Waiting = Protocol::Waiting;
  const Options& options = lane_.options();
  Waiting waiting = protocol_ ? protocol_->waiting() : Waiting::for_peer;
  if (!output_.empty()) waiting = Waiting::for_server;
  if (waiting == Waiting::for_server) note_progress();
  if (protocol_) protocol_->end_stalled_requests(now - last_busy_ < options.stall_timeout);
  cut_reader_if_in_the_way();
  if (peer_is_dead(waiting == Waiting::for_server)) {
    if (!site_.admin) lane_.stats().refused(Refusal::stalled_peer);
    return close();
  }

  const bool idle = waiting == Waiting::idle;
  const Clock::duration limit = idle && !draining_ ? options.idle_timeout : options.stall_timeout;
  const bool timed_out = now - last_progress_ >= limit;
  if (timed_out) {
    if (!site_.admin) lane_.stats().refused(idle ? Refusal::idle_peer : Refusal::stalled_peer);
    if (!idle || draining_) return close();
    note_progress();
  }
  const bool retires = !draining_ && (timed_out || now >= retire_at_);
  Clock::duration interval = std::min(options.idle_timeout, options.stall_timeout);
  if (options.keepalive.count() > 0)
    interval = std::min<Clock::duration>(interval, options.keepalive);
  const Clock::duration until_due = draining_ || retires ? interval : retire_at_ - now;
  check_again_after(std::min(interval / 4, retires && peer_->surplus ? surplus_time : until_due));
  if (retires) drain();
}

}  // namespace byname::detail
