#pragma once

#include <byname/call/budget/ledger.hpp>
#include <byname/call/budget/reply_lines.hpp>

namespace byname::detail {

/// What one connection holds of the budget, and whether it may take more.
class Share : public std::enable_shared_from_this<Share> {
 public:
  explicit Share(Ledger& lane_ledger) : ledger(lane_ledger), budget(ledger.budget()) {
    ++budget->connections;
  }
  ~Share() { --budget->connections; }

  /// It lasts only while the connection or one of its calls does.
  Ledger& ledger;
  const std::shared_ptr<Budget> budget;

  std::int64_t held(Holding kind) const { return held_[static_cast<std::size_t>(kind)].get(); }

  // On the lane.

  void add(Holding kind, std::int64_t bytes) {
    held_[static_cast<std::size_t>(kind)].add(bytes);
    ledger.add(kind, bytes);
  }

  /// `object` is null if the request is for none, or it is not yet known for which.
  bool has_request_room(const ObjectBytes* object = nullptr) const {
    std::int64_t left = budget->half - ledger.held(Holding::request);
    if (object != nullptr) {
      left = std::min(left, budget->object_limit - object->load(std::memory_order_relaxed));
    }
    return held(Holding::request) + held(Holding::overflow) < left;
  }
  /// For what carries many calls: whether it may begin one more.
  bool may_open_call() const { return open_calls < most_calls_per_connection && !replies_full(); }
  /// Whether the peer should send as little as it can without asking.
  bool short_of_room() const {
    return waiting_requests > 0 || !has_request_room() || held(Holding::aside) > budget->share;
  }
  bool in_excess() const {
    return held(Holding::aside) + held(Holding::overflow) > budget->excess_limit;
  }
  /// Whether holding this connection back is not enough, so that its new calls are to be refused.
  bool overloaded() const {
    return in_excess() || (budget->total() > budget->limit && crowds_others());
  }
  /// For a request that waits for room: whether it never will have any. A proxy that reads many
  /// streams from one socket stops at one that is held back, and so keeps from us the very data and
  /// window updates that would free the room.
  bool jammed(Clock::time_point now);
  /// Whether a call or a gathered stream is waiting for room for its reply.
  bool waits_for_reply_room() const { return !lines.empty() || paused_streams > 0; }

  /// When the connection last carried a fair amount, or had no need to.
  Clock::time_point moved_at;
  /// A jam lasts until a request finds room, or the peer no longer holds it.
  bool in_jam = false;
  /// Requests that were given room over a second ago, and are not yet whole.
  std::size_t late_requests = 0;
  /// Calls to the program's methods.
  std::size_t open_calls = 0;
  /// For a transport that has no limit on streams of its own.
  std::size_t hosted_streams = 0;
  /// Those of them whose one request is being read.
  std::size_t hosted_reads = 0;
  std::size_t waiting_requests = 0;
  /// See `GatheredItems`.
  std::size_t paused_streams = 0;
  /// A request has had to wait since the transport last cleared this.
  bool was_short = false;
  /// A stream's item is arriving without room, as only one at a time may.
  bool item_on_loan = false;

  // On any thread.

  /// Positive if it has room for a large reply. This counts the replies that are still being made.
  /// Given `now`, it notes a connection that holds nothing and still has no room.
  std::int64_t reply_room(Clock::time_point now = {}) const;
  /// Whether its finished replies alone leave it no room, so that only its peer can make some.
  bool replies_full() const {
    const std::int64_t own = held(Holding::reply);
    return own > static_cast<std::int64_t>(small_message_bytes) && room_beside(own) <= 0;
  }
  /// Counts replies that are reserved, or are made and have yet to reach the lane.
  void add_coming(std::int64_t bytes) {
    coming_.fetch_add(bytes, std::memory_order_relaxed);
    budget->add(Holding::reply, bytes);
  }

  ReplyLines lines{*this};

 private:
  /// What is left for replies, less the `own` bytes of them that this connection holds.
  std::int64_t room_beside(std::int64_t own) const {
    return budget->half - std::max(own, budget->held(Holding::reply)) - own;
  }
  bool crowds_others() const;

  std::array<Counter, held_kinds> held_;
  std::atomic<std::int64_t> coming_ = 0;
};

/// Some of a connection's memory, counted for as long as this lasts. Only for the lane.
class Hold {
 public:
  Hold(Share& share, Holding kind) : share_(share), kind_(kind) {}
  Hold(const Hold&) = delete;
  Hold& operator=(const Hold&) = delete;
  ~Hold() { set(0); }

  Share& share() const { return share_; }
  std::size_t bytes() const { return bytes_; }

  void set(std::size_t bytes) {
    if (bytes == bytes_) return;
    share_.add(kind_, static_cast<std::int64_t>(bytes - std::exchange(bytes_, bytes)));
  }
  void set(Holding kind, std::size_t bytes) {
    set(0);
    kind_ = kind;
    set(bytes);
  }

 private:
  Share& share_;
  Holding kind_;
  std::size_t bytes_ = 0;
};

}  // namespace byname::detail
