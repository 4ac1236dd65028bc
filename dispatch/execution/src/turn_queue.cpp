#include <byname/execution/turn_queue.hpp>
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

void run_for_its_pool(Task& task) {
  const Workers* outer = std::exchange(Workers::pool_of_current_task, task.workers);
  task.run();
  Workers::pool_of_current_task = outer;
}

bool is_task(const Task& waiting) { return waiting.workers != nullptr; }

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

std::shared_ptr<TurnQueue> TurnQueue::stand_in(std::function<void()> build) {
  auto queue = std::make_shared<TurnQueue>();
  queue->stands_in_ = true;
  queue->build_ = std::move(build);
  return queue;
}

void TurnQueue::forward_to(std::shared_ptr<TurnQueue> real) {
  const std::lock_guard lock(mutex_);
  real_ = std::move(real);
  TaskList tasks;
  tasks.take_if(waiting_, &is_task);
  publish_depth();
  while (Task* task = tasks.pop()) real_->enqueue(*task);
}

void TurnQueue::stop_building() {
  const std::lock_guard turn(*this);
  build_ = nullptr;
}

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
  if (!several_.empty()) [[unlikely]] {
    return enqueue_in_several(task);
  }
  std::unique_lock lock(mutex_);
  if (real_) [[unlikely]] {
    const std::shared_ptr<TurnQueue> real = real_;
    lock.unlock();
    return real->enqueue(task, batch);
  }
  waiting_.push_back(task);
  publish_depth();
  if ((state_.fetch_or(wanted) & held) == 0) hand_on(lock, batch);
}

bool TurnQueue::take_from_ticket() {
  if (parked_ == nullptr || !parked_->give_back()) return false;
  waiting_.push_front(*std::exchange(parked_, nullptr));
  publish_depth();
  state_ |= wanted;
  return true;
}

void TurnQueue::hand_on(std::unique_lock<std::mutex>& lock, TaskList* batch) {
  if (waiting_.empty()) return;
  Workers* pool = waiting_.front()->workers;
  if (pool == nullptr) {
    state_ |= held;
    // A thread goes before a ticket, for the same reason that it may take the turn from one.
    const auto is_thread = [](const Task& each) {
      return dynamic_cast<const Waiter*>(&each) != nullptr;
    };
    if (waiting_threads_ > 0 && !is_thread(*waiting_.front())) {
      TaskList threads_first;
      threads_first.take_if(waiting_, is_thread);
      threads_first.take(waiting_);
      waiting_.take(threads_first);
    }
    if (is_thread(*waiting_.front())) --waiting_threads_;
    return pop()->run();
  }
  if (std::exchange(scheduled_, true)) return;
  // The tasks may all finish, and their object go, before the calls below return.
  const auto self = runs_anywhere() ? nullptr : shared_from_this();
  if (!executor_) self_ = shared_from_this();
  workers = pinned_ ? pinned_.get() : pool;
  lock.unlock();
  if (executor_) {
    // Weakly, since a loop that has ended may keep the function for ever.
    executor_([weak = weak_from_this()] {
      if (const auto queue = weak.lock()) queue->run();
    });
  } else if (batch != nullptr && !pinned_) {
    batch->push_back(*this);
  } else {
    workers->submit(*this);
  }
}

void TurnQueue::run() {
  std::shared_ptr<TurnQueue> self;
  std::unique_lock lock(mutex_);
  self.swap(self_);
  scheduled_ = false;
  if ((state_.fetch_or(held) & held) != 0) return;
  holder_.store(this_thread(), std::memory_order_relaxed);
  for (std::size_t done = 0; task_is_next(); ++done) {
    const bool others_wait = executor_ ? done == executor_batch : workers->backlog() > 0;
    if (done > 0 && others_wait) break;
    Task* task = waiting_.front();
    if (build_ && !task->abandoned()) [[unlikely]] {
      lock.unlock();
      build_();
      lock.lock();
      if (real_) break;
      // The factory's failure is this task's, though a thread may have come to wait before it.
      TaskList().take_if(waiting_, [task](const Task& each) { return &each == task; });
      publish_depth();
    } else {
      pop();
    }
    lock.unlock();
    run_for_its_pool(*task);
    lock.lock();
  }
  holder_.store(nullptr, std::memory_order_relaxed);
  state_ &= ~held;
  hand_on(lock, nullptr);
}

void TurnQueue::run_here(FunctionRef<bool(const Task&)> chosen) {
  if (depth() == 0 || !try_lock_first()) return;
  const std::lock_guard turn(*this, std::adopt_lock);
  TaskList tasks;
  {
    const std::lock_guard lock(mutex_);
    tasks.take_if(waiting_, [chosen](const Task& each) { return is_task(each) && chosen(each); });
    publish_depth();
  }
  while (Task* task = tasks.pop()) run_for_its_pool(*task);
}

bool TurnQueue::try_lock_first() {
  if (try_lock()) return true;
  const std::lock_guard lock(mutex_);
  if ((state_.fetch_or(held) & held) != 0 && !take_from_ticket()) return false;
  holder_.store(this_thread(), std::memory_order_relaxed);
  return true;
}

void TurnQueue::wait_and_take() {
  std::unique_lock lock(mutex_);
  // The queued tasks may be waiting for this very thread: the executor's, or the only worker.
  const bool goes_first = executor_ || stands_in_;
  if (take_from_ticket()) {
    // It is held already.
  } else if ((state_.fetch_or(wanted) & held) != 0 || (!waiting_.empty() && !goes_first)) {
    Waiter waiter;
    ++waiting_threads_;
    goes_first ? waiting_.push_front(waiter) : waiting_.push_back(waiter);
    publish_depth();
    waiter.wait(lock);
  } else {
    state_ |= held;
    publish_depth();
  }
  holder_.store(this_thread(), std::memory_order_relaxed);
}

void TurnQueue::give_back_and_hand_on() {
  std::unique_lock lock(mutex_);
  parked_ = nullptr;
  state_ &= ~held;
  hand_on(lock, nullptr);
}

void TurnQueue::run_on_pinned_thread(FunctionRef<void()> work) {
  // This thread takes the turn, and lends it to the pinned one.
  const std::lock_guard turn(*this);
  const auto work_as_holder = [this, work, pool = Workers::pool_of_current_task] {
    holder_.store(this_thread(), std::memory_order_relaxed);
    Workers::pool_of_current_task = pool;
    work();
  };
  AwaitedTask task(work_as_holder);
  std::future<void> outcome = task.outcome();
  pinned_->submit(task);
  outcome.wait();
  holder_.store(this_thread(), std::memory_order_relaxed);
  outcome.get();
}

}  // namespace byname::detail
