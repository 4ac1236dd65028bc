#pragma once

#include <atomic>
#include <byname/execution/turn.hpp>
#include <byname/execution/workers.hpp>
#include <mutex>
#include <vector>

namespace byname::detail {

/// A turn and the tasks that wait for it. As a task itself, it is what a worker runs to serve them.
class TurnQueue final : public Task, public std::enable_shared_from_this<TurnQueue> {
 public:
  TurnQueue() = default;
  explicit TurnQueue(Turn::Executor executor) : executor_(std::move(executor)) {}
  explicit TurnQueue(std::unique_ptr<Workers> thread) : pinned_(std::move(thread)) {}

  /// Stands in for the turn of an object that is not built yet, and so may turn out to have one
  /// already. Before each task it calls `build`, which calls `forward_to` if it succeeds.
  static std::shared_ptr<TurnQueue> stand_in(std::function<void()> build);
  /// For a stand-in's holder: its tasks, and any that come later, go to `real`.
  void forward_to(std::shared_ptr<TurnQueue> real);
  /// Returns once a stand-in has called `build` for the last time.
  void stop_building();

  /// Stands for two or more turns, each given once. It only queues tasks, and each of those takes
  /// its place in all the turns at once. So tasks that want the same turns get them in one order.
  /// Only the first of `turns` may be bound to a thread.
  static std::shared_ptr<TurnQueue> of_several(std::vector<std::shared_ptr<TurnQueue>> turns);

  /// Queues `task`, whose `workers` must be set. If a worker has to be found, the request for it
  /// goes on `batch` for the caller to submit, or straight to the pool if that is null.
  void enqueue(Task& task, TaskList* batch = nullptr);
  /// Takes the turn for a method on this thread, if it is free and its methods may run anywhere.
  bool try_borrow() { return runs_anywhere() && try_take(); }

  enum class Attempt : std::uint8_t {
    ran,
    try_again,  ///< This thread has one of the turns, so no other could run the work.
    go_elsewhere,
  };
  /// Runs `work` with the turn, if this thread has it already or can borrow it.
  Attempt try_run_here(FunctionRef<void()> work);
  bool runs_anywhere() const { return !executor_ && !pinned_ && !stands_in_ && several_.empty(); }

  void lock() {
    if (!try_lock()) wait_and_take();
  }
  bool try_lock() {
    if (!held_here()) return try_take();
    ++reentries_;
    return true;
  }
  /// The same, ahead of any tasks that wait.
  bool try_lock_first();
  void unlock() {
    if (reentries_ > 0) {
      --reentries_;
      return;
    }
    holder_.store(nullptr, std::memory_order_relaxed);
    if (!change_state(held, 0)) give_back_and_hand_on();
  }

  template <class Work>
  void run_with_turn(const Work& work) {
    if (pinned_ && !pinned_->owns_this_thread()) return run_on_pinned_thread(work);
    const std::lock_guard lock(*this);
    work();
  }

  std::size_t depth() const {
    return several_.empty() ? depth_.load(std::memory_order_relaxed) : depth_of_several();
  }
  bool held_here() const { return holder_.load(std::memory_order_relaxed) == this_thread(); }
  /// Empty unless it is a `Turn::on`.
  const Turn::Executor& executor() const { return executor_; }
  /// Takes the turn if it is free, and runs the `chosen` tasks on this thread.
  void run_here(FunctionRef<bool(const Task&)> chosen);

 private:
  class Waiter;
  class Gathering;
  /// A place in the queue for a task that needs other turns too. It runs under the mutex, once the
  /// turn has been taken for it.
  class Ticket : public Task {
   public:
    /// Under the mutex. Returns false if the task has all its turns by now.
    virtual bool give_back() = 0;

   protected:
    ~Ticket() = default;
  };

  /// Bits of `state_`. While `wanted` is set, it changes only under the mutex.
  static constexpr unsigned held = 1;
  static constexpr unsigned wanted = 2;

  void run() override;
  static const void* this_thread() {
    static thread_local const char mark = 0;
    return &mark;
  }
  bool change_state(unsigned from, unsigned to) { return state_.compare_exchange_strong(from, to); }
  bool try_take() {
    if (!change_state(0, held)) return false;
    holder_.store(this_thread(), std::memory_order_relaxed);
    return true;
  }
  void take_for(Ticket& ticket);
  /// For a ticket's holder: gives the turn up, with `task` as the next to run in it.
  void pass_on_to(Task& task);
  /// Under the mutex. A thread that wants this turn may have one that the ticket waits for.
  bool take_from_ticket();
  void enqueue_in_several(Task& task);
  std::size_t depth_of_several() const;
  void wait_and_take();
  void give_back_and_hand_on();
  void run_on_pinned_thread(FunctionRef<void()> work);
  /// Under the mutex, after a change to `waiting_`.
  void publish_depth();
  Task* pop();
  bool task_is_next() const { return !waiting_.empty() && waiting_.front()->workers != nullptr; }
  /// With the turn just freed or a task just queued: wakes a waiter or finds a worker. Unlocks.
  void hand_on(std::unique_lock<std::mutex>& lock, TaskList* batch);

  Turn::Executor executor_;
  std::unique_ptr<Workers> pinned_;
  std::mutex mutex_;
  TaskList waiting_;
  std::atomic<std::size_t> depth_ = 0;
  /// So that a turn which nobody else wants is taken and given back without the mutex.
  std::atomic<unsigned> state_ = 0;
  /// Set from asking for a worker or the executor until it arrives.
  bool scheduled_ = false;
  /// While it waits in a pool.
  std::shared_ptr<TurnQueue> self_;
  std::atomic<const void*> holder_ = nullptr;
  std::size_t reentries_ = 0;
  /// The ticket that has the turn, if one has.
  Ticket* parked_ = nullptr;
  std::size_t waiting_threads_ = 0;
  bool stands_in_ = false;
  std::function<void()> build_;
  std::shared_ptr<TurnQueue> real_;
  std::vector<std::shared_ptr<TurnQueue>> several_;
};

/// `TurnQueue::run_here` on every `Turn::on`, for tasks that cannot wait for a loop that may have
/// ended.
void run_tasks_left_on_loops(FunctionRef<bool(const Task&)> chosen);

}  // namespace byname::detail
