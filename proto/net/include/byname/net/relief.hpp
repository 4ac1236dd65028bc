#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

namespace byname::detail {

/// Lets a loop's thread run work that is expected to be quick, but may block. Handing such
/// work to another thread and back costs more than it does. A second thread stands by,
/// and takes the loop over if it finds the same work running twice in a row.
class Relief {
 public:
  static constexpr std::chrono::milliseconds check_interval{1};

  // For the loop's thread.

  /// Returns the ticket for `leave_work`.
  std::uint64_t enter_work() {
    const std::uint64_t ticket = (tickets_ += step) | in_work;
    if ((state_.exchange(ticket) & standby_asleep) != 0) state_.notify_one();
    return ticket;
  }
  /// False if the loop has been taken over meanwhile.
  bool leave_work(std::uint64_t ticket) {
    return state_.compare_exchange_strong(ticket, ticket & ~in_work);
  }
  /// Ends `stand_by`. No work may be entered after it.
  void dismiss() {
    state_ = dismissed;
    state_.notify_one();
  }

  /// For the other thread: returns true when the loop is its own, or false when dismissed.
  bool stand_by();

 private:
  static constexpr std::uint64_t in_work = 1;
  static constexpr std::uint64_t standby_asleep = 2;
  static constexpr std::uint64_t dismissed = 4;
  static constexpr std::uint64_t step = 8;

  std::atomic<std::uint64_t> state_ = 0;
  std::uint64_t tickets_ = 0;
};

}  // namespace byname::detail
