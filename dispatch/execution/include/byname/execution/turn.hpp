#pragma once

#include <byname/reflection/function_ref.hpp>
#include <functional>
#include <memory>

namespace byname {

class Turn;

namespace detail {
class TurnQueue;
const std::shared_ptr<TurnQueue>& queue_of(const Turn& turn);
}  // namespace detail

/// The right to touch objects that are not thread-safe. Each exposed object gets one; pass a `Turn`
/// to `expose` to share it between objects, or with the program's own threads. Copies are the same
/// turn. It is a recursive lock, so `std::lock_guard` works, and is handed on in order of asking.
class Turn {
 public:
  using Executor = std::function<void(std::function<void()>)>;

  /// Methods run on whichever worker is free.
  Turn();
  /// Methods, in-process calls and the objects' destructors all run on one thread of its own.
  static Turn pinned();
  /// Calls from the network, and the destructors of withdrawn objects, run inside the functions
  /// given to `executor`, such as a GUI's event loop. It is called from any thread, and must run
  /// every function later, not inline. Once the loop has ended, it may keep them or drop them.
  static Turn on(Executor executor);

  void lock() const;
  bool try_lock() const;
  void unlock() const;
  /// Runs `work` with the turn, on the pinned thread if there is one, and waits for it.
  void run(FunctionRef<void()> work) const;

 private:
  friend const std::shared_ptr<detail::TurnQueue>& detail::queue_of(const Turn& turn);

  explicit Turn(std::shared_ptr<detail::TurnQueue> queue) : queue_(std::move(queue)) {}

  std::shared_ptr<detail::TurnQueue> queue_;
};

}  // namespace byname
