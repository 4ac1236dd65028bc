#pragma once

#include <byname/execution/task.hpp>
#include <memory>

namespace byname::detail {

/// Threads for methods that may block. While tasks wait and its workers are blocked, or held by
/// long tasks, the pool grows up to `max_threads`; the added threads end when they stay idle.
class Workers {
 public:
  /// A worker calls `on_rest`, if given, each time that it runs out of tasks.
  Workers(std::size_t threads, std::size_t max_threads, void (*on_rest)() = nullptr);
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  /// Lets queued tasks finish, and waits for them unless it is called from one.
  ~Workers();

  /// Takes every task in the list, with one lock and at most one wake-up.
  void submit(TaskList& tasks);
  void submit(Task& task);

  /// Tasks that no worker has taken yet.
  std::size_t backlog() const;
  std::size_t thread_count() const;
  bool owns_this_thread() const;
  /// Whether this thread is inside one of its tasks, which a turn may have taken to another thread.
  bool has_task_here() const { return pool_of_current_task == this; }

  /// The pool that this thread works for at present. A turn sets it for each of its tasks.
  static inline constinit thread_local const Workers* pool_of_current_task = nullptr;

 private:
  class Pool;
  std::shared_ptr<Pool> pool_;
};

}  // namespace byname::detail
