#include <fmt/format.h>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <byname/execution/log.hpp>
#include <byname/execution/monitor.hpp>
#include <byname/execution/threads.hpp>
#include <byname/execution/workers.hpp>
#include <condition_variable>
#include <mutex>
#include <vector>

#include "pool_growth.hpp"

namespace byname::detail {
namespace {

/// The monitor looks away after this many intervals with no task waiting.
constexpr int quiet_intervals = 16;
constexpr int idle_seconds = 10;

thread_local const void* pool_of_this_thread = nullptr;

}  // namespace

class Workers::Pool : public std::enable_shared_from_this<Pool> {
 public:
  Pool(const Workers& owner, std::size_t threads, std::size_t max_threads, void (*on_rest)())
      : owner_(&owner),
        base_(threads),
        max_(std::max(threads, max_threads)),
        on_rest_(on_rest),
        growth_(std::max<std::size_t>(threads, 1)) {}

  void start() {
    const std::lock_guard lock(mutex_);
    while (workers < base_) spawn();
    // Now, since threads may be short by the time that it is needed.
    if (base_ > 0 && max_ > base_) start_monitor();
  }

  void submit(TaskList& tasks) {
    std::unique_lock lock(mutex_);
    queue_.take(tasks);
    backlog.store(queue_.size(), std::memory_order_relaxed);
    call_for_help(lock);
  }

  void stop() {
    std::unique_lock lock(mutex_);
    stopping_ = true;
    for (Worker* worker : std::exchange(idle_, {})) sem_post(&worker->wake);
    if (pool_of_this_thread != this) worker_ended_.wait(lock, [this] { return workers == 0; });
  }

  std::atomic<std::size_t> backlog = 0;
  std::atomic<std::size_t> workers = 0;

 private:
  struct Worker : BusyWorker {
    sem_t wake{};
  };

  /// Threads are detached and share the pool, so that the last owner may be one of its own tasks.
  void spawn() {
    start_thread("byname-worker", [pool = shared_from_this()] { pool->work(); });
    ++workers;
  }

  /// Unlocks. If tasks wait, wakes the worker that rested last or, if none rests, the monitor.
  void call_for_help(std::unique_lock<std::mutex>& lock) {
    Worker* helper = nullptr;
    if (!queue_.empty() && !idle_.empty()) {
      helper = idle_.back();
      idle_.pop_back();
    } else if (!queue_.empty() && !watched_ && max_ > base_) {
      keep_checking([pool = shared_from_this()] { return pool->check(); });
      watched_ = true;
    }
    lock.unlock();
    if (helper != nullptr) sem_post(&helper->wake);
  }

  void work() {
    pool_of_this_thread = this;
    pool_of_current_task = owner_;
    Worker self;
    self.thread = gettid();
    pthread_getcpuclockid(pthread_self(), &self.cpu_clock);
    sem_init(&self.wake, 0, 0);
    std::unique_lock lock(mutex_);
    all_.push_back(&self);
    do {
      while (Task* task = queue_.pop()) {
        backlog.store(queue_.size(), std::memory_order_relaxed);
        self.task = ++tasks_taken_;
        call_for_help(lock);
        task->run();
        lock.lock();
      }
    } while (!stopping_ && rest(self, lock));
    std::erase(all_, &self);
    --workers;
    sem_destroy(&self.wake);
    worker_ended_.notify_all();
  }

  /// Returns false if this worker is no longer needed.
  bool rest(Worker& self, std::unique_lock<std::mutex>& lock) {
    idle_.push_back(&self);
    bool may_retire = workers > base_;
    lock.unlock();
    if (on_rest_ != nullptr) on_rest_();
    while (!await_wake(self, may_retire)) {
      lock.lock();
      may_retire = workers > base_;
      if (may_retire && std::erase(idle_, &self) > 0) return false;
      lock.unlock();
    }
    lock.lock();
    return true;
  }

  static bool await_wake(Worker& self, bool timed) {
    if (!timed) return sem_wait(&self.wake) == 0;
    timespec limit{};
    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec += idle_seconds;
    return sem_timedwait(&self.wake, &limit) == 0;
  }

  /// On the monitor's thread. Returns whether to look again.
  bool check() {
    std::unique_lock lock(mutex_);
    // Some task that waited at the last look is waiting still.
    const bool overdue = tasks_taken_ < std::exchange(tasks_due_, tasks_taken_ + queue_.size());
    if (overdue) {
      grow_if_held_up(lock);
    } else {
      growth_.reset();
    }
    quiet_looks_ = queue_.empty() ? quiet_looks_ + 1 : 0;
    watched_ = !stopping_ && quiet_looks_ < quiet_intervals;
    if (!watched_) quiet_looks_ = 0;
    return watched_;
  }

  void grow_if_held_up(std::unique_lock<std::mutex>& lock) {
    if (!idle_.empty() || workers >= max_ || all_.size() < workers) return;
    std::vector<BusyWorker> busy;
    for (const BusyWorker* worker : all_) busy.push_back(*worker);
    lock.unlock();
    const std::size_t wanted = growth_.threads_to_add(busy);
    lock.lock();
    if (stopping_ || !idle_.empty()) return;
    try {
      for (auto count = std::min({queue_.size(), wanted, max_ - workers}); count > 0; --count) {
        spawn();
      }
    } catch (const std::system_error& error) {
      max_ = std::max<std::size_t>(workers, 1);
      if (!std::exchange(warned_, true)) {
        log(Severity::warning, fmt::format("the worker pool cannot grow: {}", error.what()));
      }
    }
  }

  /// Only ever compared, since it may go first.
  const Workers* const owner_;
  const std::size_t base_;
  std::size_t max_;
  void (*const on_rest_)();
  std::mutex mutex_;
  std::condition_variable worker_ended_;
  TaskList queue_;
  std::vector<Worker*> all_;
  std::vector<Worker*> idle_;
  std::uint64_t tasks_taken_ = 0;
  bool watched_ = false;
  bool stopping_ = false;

  // The monitor's.
  PoolGrowth growth_;
  std::uint64_t tasks_due_ = 0;
  int quiet_looks_ = 0;
  bool warned_ = false;
};

Workers::Workers(std::size_t threads, std::size_t max_threads, void (*on_rest)())
    : pool_(std::make_shared<Pool>(*this, threads, max_threads, on_rest)) {
  pool_->start();
}

Workers::~Workers() { pool_->stop(); }

void Workers::submit(TaskList& tasks) {
  if (!tasks.empty()) pool_->submit(tasks);
}

void Workers::submit(Task& task) {
  TaskList one;
  one.push_back(task);
  pool_->submit(one);
}

std::size_t Workers::backlog() const { return pool_->backlog.load(std::memory_order_relaxed); }

std::size_t Workers::thread_count() const { return pool_->workers; }

bool Workers::owns_this_thread() const { return pool_of_this_thread == pool_.get(); }

}  // namespace byname::detail
