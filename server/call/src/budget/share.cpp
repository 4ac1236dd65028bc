#include <byname/call/budget/share.hpp>

namespace byname::detail {

std::int64_t Share::reply_room(Clock::time_point now) const {
  const std::int64_t own = held(Holding::reply) + coming_.load(std::memory_order_relaxed);
  const std::int64_t room = room_beside(own);
  if (room > 0 || own > static_cast<std::int64_t>(small_message_bytes)) return room;
  // One reply can be larger than the half, and must not stop every other connection.
  if (budget->held(Holding::reply) < budget->limit) return 1;
  if (now != Clock::time_point()) budget->note_starved(now);
  return room;
}

bool Share::jammed(Clock::time_point now) {
  const bool peer_holds_the_room = (late_requests > 0 && budget->overdue_requests > 0) ||
                                   (replies_full() && waits_for_reply_room());
  if (!peer_holds_the_room) moved_at = now;
  in_jam = peer_holds_the_room && (in_jam || now - moved_at > budget->jam_time);
  return in_jam;
}

/// One connection can be held back however much it asks for. So this is true only if the others
/// fill the budget by themselves, and this one holds more than an even part of it.
bool Share::crowds_others() const {
  std::int64_t own = coming_.load(std::memory_order_relaxed);
  for (const Counter& bytes : held_) own += bytes.get();
  return budget->total() - own > budget->limit && own > budget->half / budget->connections;
}

}  // namespace byname::detail
