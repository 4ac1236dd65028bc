#pragma once

#include <atomic>
#include <byname/dispatch/turn.hpp>
#include <byname/dispatch/workers.hpp>
#include <mutex>
#include <thread>

namespace byname::detail {

/// A turn and the tasks that wait for it. As a task itself, it is what a worker runs to serve them.
class TurnQueue final : public Task, public std::enable_shared_from_this<TurnQueue> {
 public:
  TurnQueue() = default;
  explicit TurnQueue(Turn::Executor executor) : executor_(std::move(executor)) {}
  explicit TurnQueue(std::unique_ptr<Workers> thread) : pinned_(std::move(thread)) {}

  /// Queues `task`, whose `workers` must be set. If a worker has to be found, the request for it
  /// goes on `batch` for the caller to submit, or straight to the pool if that is null.
  void enqueue(Task& task, TaskList* batch = nullptr);
  /// Takes the turn for a method on this thread, if it is free and its methods may run anywhere.
  bool try_borrow() { return runs_anywhere() && try_take(); }

  void lock();
  bool try_lock();
  void unlock();
  void run_with_turn(FunctionRef<void()> work);

  std::size_t depth() const { return depth_.load(std::memory_order_relaxed); }
  bool is_pinned() const { return pinned_ != nullptr; }

 private:
  class Waiter;

  void run() override;
  bool runs_anywhere() const { return !executor_ && !pinned_; }
  bool held_here() const { return holder_.load(std::memory_order_relaxed) == this_thread(); }
  static std::thread::id this_thread() { return std::this_thread::get_id(); }
  bool try_take();
  void take();
  Task* pop();
  /// With the turn just freed or a task just queued: wakes a waiter or finds a worker. Unlocks.
  void hand_on(std::unique_lock<std::mutex>& lock, TaskList* batch);

  Turn::Executor executor_;
  std::unique_ptr<Workers> pinned_;
  std::mutex mutex_;
  TaskList waiting_;
  std::atomic<std::size_t> depth_ = 0;
  bool held_ = false;
  /// Set from asking for a worker until it arrives.
  std::shared_ptr<TurnQueue> scheduled_;
  std::atomic<std::thread::id> holder_;
  std::size_t reentries_ = 0;
};

}  // namespace byname::detail
