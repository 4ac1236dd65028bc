#pragma once

#include <byname/call/budget/budget.hpp>
#include <byname/memory/counters.hpp>
#include <list>
#include <map>
#include <memory>

namespace byname::detail {

class Inbox;
class Share;

/// Something on a lane that waits for room. Destroying it ends the wait.
class Waiter : public boost::intrusive::list_base_hook<
                   boost::intrusive::link_mode<boost::intrusive::auto_unlink>> {
 public:
  /// Does as much as there is room for. Returns false if it must go on waiting.
  virtual bool try_go() = 0;

 protected:
  ~Waiter() = default;
};

/// A request that has been given room and is not yet whole. Destroying it ends the watch.
class Arrival : public boost::intrusive::list_base_hook<
                    boost::intrusive::tag<Arrival>,
                    boost::intrusive::link_mode<boost::intrusive::auto_unlink>> {
 public:
  /// It is late, and should leave its room to others. Returns false if it cannot yet.
  virtual bool lapse() = 0;
  Clock::time_point due;

 protected:
  ~Arrival() = default;
};

/// One lane's part of the budget: what it has yet to report, and all that waits on it for room.
class Ledger {
 public:
  /// Room that another thread frees wakes nobody, so a lane with waiters looks this often.
  static constexpr std::chrono::milliseconds poll_interval{4};
  /// Waiters with the same key go in the order that they came.
  using Key = std::pair<const Share*, const void*>;

  Ledger(std::shared_ptr<Budget> budget, Counter& metric, std::shared_ptr<Inbox> inbox)
      : budget_(std::move(budget)), metric_(metric), inbox_(std::move(inbox)) {}

  const std::shared_ptr<Budget>& budget() const { return budget_; }

  /// Only large changes are reported at once, so that small calls write nothing shared.
  void add(Holding kind, std::int64_t bytes) {
    constexpr std::int64_t worth_reporting = 64 << 10;
    std::int64_t& unreported = unreported_[static_cast<std::size_t>(kind)];
    unreported += bytes;
    if (std::abs(unreported) >= worth_reporting) report();
  }
  /// By all lanes.
  std::int64_t held(Holding kind) const {
    return budget_->held(kind) + unreported_[static_cast<std::size_t>(kind)];
  }

  /// Lets `waiter` try now unless others are before it. Returns false if it has been queued.
  bool go_or_wait(Waiter& waiter, Key key);
  /// At the end of a round: reports, and lets go whatever has room now.
  void settle(Clock::time_point now);
  /// When `settle` is next needed.
  Clock::time_point due(Clock::time_point now) const {
    if (!queues_.empty() || has_lines_.load()) return now + poll_interval;
    return arrivals_.empty() ? Clock::time_point::max() : arrivals_.front().due;
  }
  /// Has `arrival` lapse after a second.
  void watch(Arrival& arrival);

  /// From any thread, with the budget's mutex: `share` has calls that wait for room to reply.
  /// Returns the inbox to nudge after unlocking.
  std::shared_ptr<Inbox> watch_lines(std::shared_ptr<Share> share);

 private:
  struct Queue {
    Key key;
    boost::intrusive::list<Waiter, boost::intrusive::constant_time_size<false>> waiters;
  };

  void report();
  void serve_queues();
  void wake_lines(Clock::time_point now);

  const std::shared_ptr<Budget> budget_;
  Counter& metric_;
  const std::shared_ptr<Inbox> inbox_;
  std::array<std::int64_t, held_kinds> unreported_{};

  std::list<Queue> queues_;
  std::map<Key, Queue*> by_key_;
  Clock::time_point next_poll_;
  /// Oldest first.
  boost::intrusive::list<Arrival, boost::intrusive::base_hook<Arrival::list_base_hook>,
                         boost::intrusive::constant_time_size<false>>
      arrivals_;

  std::list<std::shared_ptr<Share>> with_lines_;
  std::atomic<bool> has_lines_ = false;
  Clock::time_point next_sweep_;
};

}  // namespace byname::detail
