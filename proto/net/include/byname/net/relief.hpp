#pragma once

#include <atomic>
#include <byname/net/doorbell.hpp>
#include <chrono>
#include <cstdint>

namespace byname::detail {

/// Lets a loop's thread run work that is expected to be quick, but may block. Handing such
/// work to another thread and back costs more than it does. A second thread stands by for an alarm,
/// which the loop keeps putting off, and takes the loop over if it goes off during the work.
class Relief {
 public:
  /// Work is left alone for at least this long, and at most twice as long.
  static constexpr std::chrono::milliseconds patience{1};

  /// Throws `std::system_error` if the process has no descriptor left.
  Relief();

  // For the loop's thread.

  /// Returns the ticket for `leave_work`.
  std::uint64_t enter_work(Clock::time_point now) {
    const bool is_near = alarm_time_.load(std::memory_order_relaxed) < now + patience;
    if (is_near) set_alarm(2 * patience);
    const std::uint64_t ticket = (tickets_ += step) | in_work;
    // `now` may be long past, and the alarm may go off at any moment.
    if ((state_.exchange(ticket) & alarm_spent) != 0 && !(is_near && alarm_is_ahead())) {
      set_alarm(2 * patience);
    }
    return ticket;
  }
  /// False if the loop has been taken over meanwhile.
  bool leave_work(std::uint64_t ticket) {
    return state_.compare_exchange_strong(ticket, ticket & ~in_work);
  }
  /// During work: has the loop taken over now.
  void hand_over() { set_alarm({}); }
  /// Ends `stand_by`. No work may be entered after it.
  void dismiss() {
    state_ = dismissed;
    set_alarm({});
  }

  /// For the other thread: returns true when the loop is its own, or false when dismissed.
  bool stand_by();

 private:
  static constexpr std::uint64_t in_work = 1;
  static constexpr std::uint64_t alarm_spent = 2;
  static constexpr std::uint64_t dismissed = 4;
  static constexpr std::uint64_t step = 8;

  void set_alarm(Clock::duration delay);
  void set_timer(Clock::duration delay);
  bool alarm_is_ahead() const { return Clock::now() < alarm_time_.load(); }

  std::atomic<std::uint64_t> state_ = 0;
  std::uint64_t tickets_ = 0;
  const FileDescriptor alarm_;
  std::atomic<Clock::time_point> alarm_time_{};
};

}  // namespace byname::detail
