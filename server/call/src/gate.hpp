#pragma once

#include <atomic>
#include <byname/execution/workers.hpp>
#include <mutex>

namespace byname::detail {

/// Keeps one object's concurrent methods from holding every worker. Thread-safe.
class Gate {
 public:
  explicit Gate(std::size_t width) : width_(width) {}

  /// On a worker. If it returns false, `task` waits here, and is run again when there is room.
  bool enter(Task& task) {
    const std::lock_guard lock(mutex_);
    if (inside_ < width_) {
      ++inside_;
      return true;
    }
    waiting_.push_back(task);
    depth_.store(waiting_.size(), std::memory_order_relaxed);
    return false;
  }

  void leave() {
    std::unique_lock lock(mutex_);
    --inside_;
    wake_next(lock);
  }

  /// For a task that may have been run again, and will not enter: the next has its chance.
  void offer_place() {
    std::unique_lock lock(mutex_);
    if (inside_ < width_) wake_next(lock);
  }

  std::size_t depth() const { return depth_.load(std::memory_order_relaxed); }

 private:
  void wake_next(std::unique_lock<std::mutex>& lock) {
    Task* next = waiting_.pop();
    depth_.store(waiting_.size(), std::memory_order_relaxed);
    lock.unlock();
    if (next != nullptr) next->workers->submit(*next);
  }

  const std::size_t width_;
  std::mutex mutex_;
  std::size_t inside_ = 0;
  TaskList waiting_;
  std::atomic<std::size_t> depth_ = 0;
};

}  // namespace byname::detail
