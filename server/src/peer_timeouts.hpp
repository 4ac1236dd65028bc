#pragma once

#include <byname/call/budget/share.hpp>

#include "site.hpp"

namespace byname::detail {

/// Decides when one connection has lasted long enough: it is idle, stalled, dead, in others' way or
/// old.
class PeerTimeouts final : private Timer {
 public:
  PeerTimeouts(Connection& connection, Lane& lane, const Site& site, Share& share, bool surplus);

  void on_read(std::size_t bytes);
  void on_written(std::size_t bytes);
  /// A request has begun or ended, so the idle and stall timeouts start again.
  void note_progress() { last_progress_ = lane_.now(); }
  /// Has it finish the requests in hand, and close.
  void drain();

 private:
  HttpSession* session() const { return static_cast<HttpSession*>(connection_.protocol()); }
  void count_moved(std::size_t bytes);
  void expire() override;
  bool reader_is_in_the_way();
  bool peer_is_dead(bool has_calls);
  void give_up(Refusal cause);
  void check_again_after(Clock::duration delay);

  Connection& connection_;
  Lane& lane_;
  const Site& site_;
  Share& share_;
  const bool surplus_;
  bool draining_ = false;
  /// The drain began before there was a session to tell.
  bool owes_drain_ = false;
  /// Bytes read and written since `last_busy_`, when there were last enough to count as progress.
  std::size_t moved_ = 0;
  Clock::time_point last_busy_;
  Clock::time_point last_progress_;
  /// The same for writing alone, while replies are waiting.
  std::size_t written_ = 0;
  Clock::time_point last_read_by_peer_;
  /// Silence counts only while calls are open.
  Clock::time_point last_without_calls_;
  Clock::time_point pinged_at_;
  Clock::time_point retire_at_;
};

}  // namespace byname::detail
