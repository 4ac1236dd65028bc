#pragma once

#include <array>
#include <atomic>
#include <boost/intrusive/list.hpp>
#include <byname/call/budget/overdraft.hpp>
#include <byname/call/budget/reservation.hpp>
#include <byname/reflection/status.hpp>
#include <byname/server/options.hpp>
#include <mutex>

// Back-pressure has one rule. Requests get half of `--max-held-bytes` and replies the other half,
// and a connection takes more of either only while it holds less than is left. The halves are apart
// because a reply must never wait for requests, which leave only when their calls have run.

namespace byname::detail {

/// A message up to this size never waits for room. The limit on a connection's calls bounds them.
inline constexpr std::size_t small_message_bytes = 4096;
/// A connection's further calls wait. It is the default of `--max-streams`, applied to calls that
/// HTTP/2 does not count.
inline constexpr std::size_t most_calls_per_connection = 10'000;

/// What memory is held for, which decides who has to wait because of it.
enum class Holding : std::uint8_t {
  request,   ///< A large request that was given room.
  overflow,  ///< One that came without room, or carries others. It holds only its connection back.
  reply,     ///< Output that has yet to leave.
  aside,     ///< All else. Nothing waits for it, but too much of it is overload.
};
inline constexpr std::size_t held_kinds = 4;

/// The bytes of the large requests whose calls are to one object.
using ObjectBytes = std::atomic<std::int64_t>;

/// What a whole server holds. Thread-safe.
class Budget {
 public:
  explicit Budget(const Options& options);

  const std::int64_t limit;
  /// For requests, and again for replies.
  const std::int64_t half;
  /// The most that one connection gets of either.
  const std::int64_t share;
  /// The most that one object's requests get, so that a blocked object leaves room for others.
  const std::int64_t object_limit;
  /// A connection that holds this much aside and in overflow is ignoring flow control.
  const std::int64_t excess_limit;
  /// How long a connection stands still before it is `Share::jammed`. It is well within
  /// `--stall-timeout`, after which calls that have run would be cut.
  const Clock::duration jam_time;

  /// Lanes report small changes late, so these may be a little out.
  std::int64_t held(Holding kind) const {
    return held_[static_cast<std::size_t>(kind)].load(std::memory_order_relaxed);
  }
  void add(Holding kind, std::int64_t bytes) {
    held_[static_cast<std::size_t>(kind)].fetch_add(bytes, std::memory_order_relaxed);
  }
  std::int64_t total() const;

  /// By `Service::index`. Two objects rarely share a count, and then only wait sooner.
  ObjectBytes& of_object(std::uint32_t index) { return objects_[index % objects_.size()]; }

  /// A connection that holds no replies has found no room for one.
  void note_starved(Clock::time_point now) { starved_at_.store(now, std::memory_order_relaxed); }
  /// Whether that is going on, so that readers who have stopped are in others' way.
  bool starved(Clock::time_point now) const;

  std::atomic<std::int64_t> connections = 0;
  /// Late requests whose room cannot lapse.
  std::atomic<std::int64_t> overdue_requests = 0;
  /// The part of the replies that is the items of unfinished streams; see `GatheredItems`.
  std::atomic<std::int64_t> gathered_bytes = 0;

  /// Guards the reservations, the overdraft, and every connection's `ReplyLines`.
  std::mutex mutex;
  /// Oldest first.
  boost::intrusive::list<Reservation> reservations;
  Overdraft overdraft;

 private:
  std::array<std::atomic<std::int64_t>, held_kinds> held_{};
  std::atomic<Clock::time_point> starved_at_{Clock::time_point::min()};
  std::array<ObjectBytes, 4096> objects_{};
};

/// The refusal of a call that may succeed once the server is less busy.
Status overload(std::string_view reason);
/// Whether a call that never started ended with such a refusal.
bool is_overload(const Status& status);
/// Why a reply that its caller had stopped reading was given up.
Status reader_in_the_way();
/// The failure of a call whose message could not be allocated.
Status out_of_memory();

}  // namespace byname::detail
