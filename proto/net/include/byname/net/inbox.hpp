#pragma once

#include <byname/execution/task.hpp>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>

namespace byname::detail {

class Workers;

/// How a loop waits when it has nothing to do.
enum class Rest : std::uint8_t {
  none,  ///< It has work: do not wait.
  nap,   ///< Workers are busy for it: wait for at most `nap_length`, woken or not.
  sleep,
  relieved,  ///< Lent work blocked this thread, and another has the loop now: touch it no more.
};
inline constexpr std::chrono::milliseconds nap_length(1);

/// Tasks on their way to a loop, from any thread.
///
/// Waking a loop for each reply would cost a write for each reply. So while the loop only naps, a
/// worker puts the wake-up off until it runs out of tasks or meets a slow one; the nap's end bounds
/// the wait if a task blocks unexpectedly.
class Inbox : public std::enable_shared_from_this<Inbox> {
 public:
  Inbox(const Workers& workers, std::function<void()> wake)
      : workers_(workers), wake_(std::move(wake)) {}

  void post(Task& task);
  /// Has the loop run a round soon, with no task.
  void nudge();
  /// Makes the wake-ups that this thread has put off.
  static void wake_waiting_loops();

  // For the loop.
  void take_all(TaskList& tasks);
  /// Says how the loop means to wait. Returns `Rest::none` if tasks have come meanwhile.
  Rest begin_rest(Rest wanted);
  /// A round is coming anyway, so posting need wake nobody.
  void end_rest();
  /// After this, posting wakes nobody.
  void close();

 private:
  void wake();

  const Workers& workers_;
  std::mutex mutex_;
  TaskList tasks_;
  bool nudged_ = false;
  /// A loop that has never run is asleep.
  Rest rest_ = Rest::sleep;
  std::mutex waking_;
  std::function<void()> wake_;
};

}  // namespace byname::detail
