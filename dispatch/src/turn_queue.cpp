#include <byname/dispatch/turn_queue.hpp>
#include <condition_variable>
#include <future>

namespace byname::detail {
namespace {

/// After this many tasks, a program's own executor gets its thread back.
constexpr std::size_t executor_batch = 64;

class AwaitedTask final : public Task {
 public:
  explicit AwaitedTask(FunctionRef<void()> work) : work_(work) {}
  std::future<void> outcome() { return work_.get_future(); }
  void run() override { std::packaged_task<void()>(std::move(work_))(); }

 private:
  std::packaged_task<void()> work_;
};

}  // namespace

/// A thread's place in the queue, told from a task by having no `workers`. It runs under the mutex.
class TurnQueue::Waiter final : public Task {
 public:
  void run() override {
    granted_ = true;
    changed_.notify_one();
  }
  void wait(std::unique_lock<std::mutex>& lock) {
    changed_.wait(lock, [this] { return granted_; });
  }

 private:
  std::condition_variable changed_;
  bool granted_ = false;
};

void TurnQueue::publish_depth() {
  depth_.store(waiting_.size(), std::memory_order_relaxed);
  if (waiting_.empty()) state_ &= ~wanted;
}

Task* TurnQueue::pop() {
  Task* task = waiting_.pop();
  publish_depth();
  return task;
}

void TurnQueue::enqueue(Task& task, TaskList* batch) {
  std::unique_lock lock(mutex_);
  waiting_.push_back(task);
  publish_depth();
  if ((state_.fetch_or(wanted) & held) == 0) hand_on(lock, batch);
}

void TurnQueue::hand_on(std::unique_lock<std::mutex>& lock, TaskList* batch) {
  if (waiting_.empty()) return;
  Workers* pool = waiting_.front()->workers;
  if (pool == nullptr) {
    state_ |= held;
    return pop()->run();
  }
  if (scheduled_) return;
  scheduled_ = shared_from_this();
  workers = pinned_ ? pinned_.get() : pool;
  // The tasks may all finish, and their object go, before the calls below return.
  const auto self = runs_anywhere() ? nullptr : scheduled_;
  lock.unlock();
  if (executor_) {
    executor_([this] { run(); });
  } else if (batch != nullptr && !pinned_) {
    batch->push_back(*this);
  } else {
    workers->submit(*this);
  }
}

void TurnQueue::run() {
  std::shared_ptr<TurnQueue> self;
  std::unique_lock lock(mutex_);
  self.swap(scheduled_);
  if ((state_.fetch_or(held) & held) != 0) return;
  holder_.store(this_thread(), std::memory_order_relaxed);
  for (std::size_t done = 0; !waiting_.empty() && waiting_.front()->workers != nullptr; ++done) {
    const bool others_wait = executor_ ? done == executor_batch : workers->backlog() > 0;
    if (done > 0 && others_wait) break;
    Task* task = pop();
    lock.unlock();
    task->run();
    lock.lock();
  }
  holder_.store(nullptr, std::memory_order_relaxed);
  state_ &= ~held;
  hand_on(lock, nullptr);
}

void TurnQueue::wait_and_take() {
  std::unique_lock lock(mutex_);
  // This may be the executor's own thread, which the queued tasks wait for: so it goes first.
  if ((state_.fetch_or(wanted) & held) != 0 || (!waiting_.empty() && !executor_)) {
    Waiter waiter;
    executor_ ? waiting_.push_front(waiter) : waiting_.push_back(waiter);
    waiter.wait(lock);
  } else {
    state_ |= held;
    publish_depth();
  }
  holder_.store(this_thread(), std::memory_order_relaxed);
}

void TurnQueue::give_back_and_hand_on() {
  std::unique_lock lock(mutex_);
  state_ &= ~held;
  hand_on(lock, nullptr);
}

void TurnQueue::run_on_pinned_thread(FunctionRef<void()> work) {
  // If this thread has the turn already, it lends it to the pinned one.
  const bool lending = held_here();
  const auto work_as_holder = [&] {
    holder_.store(this_thread(), std::memory_order_relaxed);
    work();
  };
  AwaitedTask task(work_as_holder);
  task.workers = pinned_.get();
  std::future<void> outcome = task.outcome();
  lending ? pinned_->submit(task) : enqueue(task);
  outcome.wait();
  if (lending) holder_.store(this_thread(), std::memory_order_relaxed);
  outcome.get();
}

}  // namespace byname::detail
