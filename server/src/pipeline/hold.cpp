#include "pipeline/hold.hpp"

#include <fmt/format.h>

namespace byname::detail {

// A large request must leave free as much as its connection, or its method, has taken already. So
// none of them gets over half, and an eighth remains for small requests, of which batches may take
// half. With either of those, one connection may go on up to three quarters.
std::size_t Hold::room_to_leave(std::size_t bytes, Claim claim) const {
  const std::size_t limit = lane_.options().max_held_bytes;
  const std::size_t for_other_peers = (by_peer_ - bytes_) / 3;
  if (bytes <= small_bytes) return for_other_peers;
  if (claim == Claim::batch) return std::max(limit / 16, for_other_peers);
  return std::max(limit / 8, std::max(by_peer_, by_method_) - bytes_);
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
  // More lenient than for requests, since this one's work is done: two thirds for one connection,
  // and three quarters with batches.
  const std::size_t to_leave = (by_peer_ - bytes_) / (claim == Claim::batch ? 3 : 2);
  const std::size_t taken = lane_.total_held_bytes() - bytes_ + to_leave;
  return taken > lane_.options().max_held_bytes ? refusal() : Status();
}

Status Hold::refusal() {
  lane_.stats().refused(Refusal::held_bytes);
  return {Code::resource_exhausted,
          fmt::format("the server holds too many requests and replies (--max-held-bytes is {})",
                      lane_.options().max_held_bytes)};
}

}  // namespace byname::detail
