#include "pipeline/hold.hpp"

#include <fmt/format.h>

namespace byname::detail {
namespace {

/// More lenient than for requests, since this one's work is done: two thirds for one connection,
/// and three quarters with batches.
std::size_t room_that_a_reply_leaves(std::size_t by_peer, Claim claim) {
  return by_peer / (claim == Claim::batch ? 3 : 2);
}

}  // namespace

// A large request must leave free as much as its connection, or its method, has taken already. So
// none of them gets over half, and an eighth remains for small requests, of which batches may take
// half. With either of those, one connection may go on up to three quarters.
std::size_t Hold::room_to_leave(std::size_t bytes, Claim claim) const {
  const std::size_t limit = lane_.options().max_held_bytes;
  const std::size_t for_other_peers = rest_of_peer() / 3;
  if (bytes <= small_bytes) return for_other_peers;
  if (claim == Claim::batch) return std::max(limit / 16, for_other_peers);
  return std::max({limit / 8, rest_of_peer(), by_method_ - bytes_});
}

Status Hold::try_set(std::size_t bytes, Claim claim) {
  const std::size_t limit = lane_.options().max_held_bytes;
  const std::size_t others = lane_.total_held_bytes() - bytes_;
  const std::size_t to_leave = room_to_leave(bytes, claim);
  // A request that is nearly alone may have what it needs, so that every legal one can be served.
  if (bytes > bytes_ && others + bytes + to_leave > limit && others > limit / 8) return refusal();
  set(bytes);
  return {};
}

Status Hold::check_room_for_reply(std::size_t bytes, Claim claim) {
  if (bytes <= small_bytes) return {};
  const std::size_t to_leave = room_that_a_reply_leaves(rest_of_peer(), claim);
  const std::size_t taken = lane_.total_held_bytes() - bytes_ + to_leave;
  return taken > lane_.options().max_held_bytes ? refusal() : Status();
}

bool Hold::nearly_full(std::size_t reply_bytes, std::size_t returning_to_peer) const {
  const std::size_t by_peer = rest_of_peer() + returning_to_peer;
  // Others' replies are no reason to refuse a connection that has next to nothing waiting.
  if (by_peer <= reply_bytes) return false;
  const std::size_t limit = lane_.options().max_held_bytes;
  const std::size_t total = lane_.pipeline().held_bytes + lane_.pipeline().returning_bytes;
  const std::size_t to_leave = room_that_a_reply_leaves(by_peer + reply_bytes, Claim::call);
  // The margin is for methods that are running now.
  return total + reply_bytes + to_leave + limit / 32 > limit;
}

Status Hold::refusal() {
  lane_.stats().refused(Refusal::held_bytes);
  return {Code::resource_exhausted,
          fmt::format("the server holds too many requests and replies (--max-held-bytes is {})",
                      lane_.options().max_held_bytes)};
}

}  // namespace byname::detail
