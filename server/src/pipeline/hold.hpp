#pragma once

#include "pipeline/lane.hpp"

namespace byname::detail {

/// Refusing a batch ends every call on its pipe, so it may use room that those calls may not.
enum class Claim : std::uint8_t { call, batch };

/// Memory that requests and replies occupy, counted against `--max-held-bytes`.
class Hold {
 public:
  /// Up to this size, a message may use the part of the limit that larger ones must leave.
  static constexpr std::size_t small_bytes = 4096;

  /// It also counts towards the share of `peer`, and the share `by_method`, which must outlive it.
  Hold(Lane& lane, const Peer& peer, std::size_t& by_method)
      : lane_(lane), by_peer_(peer.held_bytes), by_method_(by_method) {}
  Hold(Lane& lane, const Peer& peer) : Hold(lane, peer, no_method_) {}
  explicit Hold(Lane& lane) : lane_(lane), by_peer_(no_peer_), by_method_(no_method_) {}
  Hold(const Hold&) = delete;
  Hold& operator=(const Hold&) = delete;
  ~Hold() { set(0); }

  void set(std::size_t bytes);
  /// The same, unless that would pass the limit or a fair share of it.
  Status try_set(std::size_t bytes, Claim claim = Claim::call);
  /// Refuses a reply, which another hold is to count, if too many are waiting to leave already.
  Status check_room_for_reply(std::size_t bytes, Claim claim = Claim::call);
  /// For a method's thread: whether that check is close to refusing a reply of this size.
  bool nearly_full(std::size_t reply_bytes, std::size_t returning_to_peer) const;
  /// Counts a refusal.
  Status refusal();
  std::size_t bytes() const { return bytes_; }

 private:
  std::size_t rest_of_peer() const { return by_peer_.get() - bytes_; }
  std::size_t room_to_leave(std::size_t bytes, Claim claim) const;

  Lane& lane_;
  Counter no_peer_;
  std::size_t no_method_ = 0;
  Counter& by_peer_;
  std::size_t& by_method_;
  std::size_t bytes_ = 0;
};

inline void Hold::set(std::size_t bytes) {
  const auto change = static_cast<std::int64_t>(bytes - std::exchange(bytes_, bytes));
  lane_.stats().held_bytes.add(change);
  by_peer_.add(change);
  by_method_ += change;
}

}  // namespace byname::detail
