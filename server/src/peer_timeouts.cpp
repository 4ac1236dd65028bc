#include "peer_timeouts.hpp"

#include <random>

namespace byname::detail {
namespace {

/// A connection past the limit has this long to hear its refusal, and as long again to leave.
constexpr std::chrono::seconds surplus_time(1);
/// When a drain begins, a peer that has only just connected gets this long to send its request.
constexpr std::chrono::milliseconds newcomers_time(500);

/// Up to a fifth early, so that connections that came together do not all come back together.
Clock::time_point retirement_time(const Lane& lane, const Site& site) {
  const Clock::duration age = lane.options().max_connection_age;
  if (site.admin || age == Clock::duration::zero()) return Clock::time_point::max();
  thread_local std::minstd_rand chance(std::random_device{}());
  return lane.now() + age - age / 5000 * static_cast<int>(chance() % 1000);
}

}  // namespace

PeerTimeouts::PeerTimeouts(Connection& connection, Lane& lane, const Site& site, Share& share,
                           bool surplus)
    : connection_(connection),
      lane_(lane),
      site_(site),
      share_(share),
      surplus_(surplus),
      last_progress_(lane.now()),
      retire_at_(surplus ? lane.now() + surplus_time : retirement_time(lane, site)) {
  // HTTP/1 has no ping.
  if (lane.options().keepalive.count() > 0)
    connection.socket().probe_after(lane.options().keepalive);
  expire();
}

void PeerTimeouts::on_read(std::size_t bytes) {
  count_moved(bytes);
  if (owes_drain_ && session() != nullptr) {
    owes_drain_ = false;
    session()->drain();
  }
}

void PeerTimeouts::on_written(std::size_t bytes) {
  count_moved(bytes);
  written_ += bytes;
}

void PeerTimeouts::count_moved(std::size_t bytes) {
  moved_ += bytes;
  if (moved_ < least_progress) return;
  moved_ = 0;
  share_.moved_at = last_busy_ = last_progress_ = lane_.now();
}

void PeerTimeouts::drain() {
  if (!connection_.is_open() || std::exchange(draining_, true)) return;
  if (session() != nullptr) return session()->drain();
  owes_drain_ = true;
  check_again_after(newcomers_time);
}

/// A reader may pause for as long as it likes while that costs nobody else anything.
bool PeerTimeouts::reader_is_in_the_way() {
  const Clock::time_point now = lane_.now();
  if (written_ >= least_progress ||
      (share_.held(Holding::reply) == 0 && connection_.output().empty())) {
    written_ = 0;
    last_read_by_peer_ = now;
  }
  if (now - last_read_by_peer_ < lane_.options().stall_timeout || session() == nullptr)
    return false;
  const bool own_calls_wait = session()->has_several_requests() && share_.waits_for_reply_room();
  return own_calls_wait || share_.budget->starved(now) || site_.is_full();
}

bool PeerTimeouts::peer_is_dead(bool has_calls) {
  const Clock::duration patience = lane_.options().keepalive;
  const Clock::time_point now = lane_.now();
  if (!has_calls) last_without_calls_ = now;
  const Clock::time_point silent_since = std::max(connection_.last_heard(), last_without_calls_);
  if (patience == Clock::duration::zero() || now - silent_since < patience) return false;
  if (pinged_at_ <= silent_since) {
    if (session() != nullptr && session()->ping()) pinged_at_ = now;
    return false;
  }
  // The answer may be there, if it is this process that has been held up.
  return now - pinged_at_ >= patience && !connection_.socket().has_input();
}

void PeerTimeouts::expire() {
  using Waiting = HttpSession::Waiting;
  if (connection_.is_over()) return;
  HttpSession* const http = session();
  if (draining_ && (http == nullptr || surplus_)) return connection_.close();
  const Clock::time_point now = lane_.now();
  const Options& options = lane_.options();
  Waiting waiting = http != nullptr ? http->waiting() : Waiting::for_peer;
  if (!connection_.output().empty()) waiting = Waiting::for_server;

  if (waiting == Waiting::for_server) note_progress();
  if (http != nullptr) http->end_stalled_requests(now - last_busy_ < options.stall_timeout);
  if (peer_is_dead(waiting == Waiting::for_server)) return give_up(Refusal::stalled_peer);
  if (reader_is_in_the_way()) {
    if (!connection_.output().empty()) return give_up(Refusal::stalled_peer);
    last_read_by_peer_ = now;
    http->cut_unread_responses(reader_in_the_way());
  }

  const bool idle = waiting == Waiting::idle;
  const Clock::duration limit = idle && !draining_ ? options.idle_timeout : options.stall_timeout;
  const bool timed_out = now - last_progress_ >= limit;
  if (timed_out) {
    if (!idle || draining_) return give_up(idle ? Refusal::idle_peer : Refusal::stalled_peer);
    if (!site_.admin) lane_.stats().refused(Refusal::idle_peer);
    note_progress();
  }
  const bool retires = !draining_ && (timed_out || now >= retire_at_);
  Clock::duration interval = std::min(options.idle_timeout, options.stall_timeout);
  if (options.keepalive.count() > 0)
    interval = std::min<Clock::duration>(interval, options.keepalive);
  const Clock::duration until_due = draining_ || retires ? interval : retire_at_ - now;
  check_again_after(std::min(interval / 4, retires && surplus_ ? surplus_time : until_due));
  if (retires) drain();
}

void PeerTimeouts::give_up(Refusal cause) {
  if (!site_.admin) lane_.stats().refused(cause);
  connection_.close();
}

void PeerTimeouts::check_again_after(Clock::duration delay) {
  lane_.loop().set_timer(*this, lane_.now() + delay);
}

}  // namespace byname::detail
