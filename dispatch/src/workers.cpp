#include <fmt/format.h>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <byname/dispatch/log.hpp>
#include <byname/dispatch/workers.hpp>
#include <condition_variable>
#include <fstream>
#include <mutex>
#include <thread>
#include <vector>

namespace byname::detail {
namespace {

constexpr std::chrono::milliseconds watch_interval(2);
/// A task that has run for this many intervals holds its worker as surely as a blocked one.
constexpr std::uint64_t long_task_intervals = 25;
/// The watcher sleeps after this many intervals with no task waiting.
constexpr int quiet_intervals = 16;
constexpr int idle_seconds = 10;

thread_local const void* pool_of_this_thread = nullptr;

/// Whether the thread is running or ready to, as against waiting for something.
bool is_runnable(pid_t thread) {
  std::string stat;
  std::getline(std::ifstream(fmt::format("/proc/self/task/{}/stat", thread)), stat);
  return stat.compare(stat.rfind(')') + 1, 2, " R") == 0;
}

}  // namespace

class Workers::Pool : public std::enable_shared_from_this<Pool> {
 public:
  Pool(std::size_t threads, std::size_t max_threads, void (*on_rest)())
      : base_(threads), max_(std::max(threads, max_threads)), on_rest_(on_rest) {}

  void start() {
    const std::lock_guard lock(mutex_);
    for (std::size_t i = 0; i < base_; ++i) spawn(&Pool::work, "byname-worker");
    workers = base_;
    if (max_ > base_) spawn(&Pool::watch, "byname-watcher");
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
    changed_.notify_all();
    if (pool_of_this_thread != this) changed_.wait(lock, [this] { return running_ == 0; });
  }

  std::atomic<std::size_t> backlog = 0;
  std::atomic<std::size_t> workers = 0;

 private:
  struct Worker {
    sem_t wake{};
    pid_t thread = gettid();
    std::uint64_t task_began = 0;
  };

  /// Threads are detached and share the pool, so that the last owner may be one of its own tasks.
  void spawn(void (Pool::*job)(std::unique_lock<std::mutex>&), const char* name) {
    std::thread([pool = shared_from_this(), job, name] {
      pthread_setname_np(pthread_self(), name);
      pool_of_this_thread = pool.get();
      std::unique_lock lock(pool->mutex_);
      (pool.get()->*job)(lock);
      --pool->running_;
      pool->changed_.notify_all();
    }).detach();
    ++running_;
  }

  /// Unlocks. If tasks wait, wakes the worker that rested last or, if none rests, the watcher.
  void call_for_help(std::unique_lock<std::mutex>& lock) {
    Worker* helper = nullptr;
    if (!queue_.empty() && !idle_.empty()) {
      helper = idle_.back();
      idle_.pop_back();
    } else if (!queue_.empty() && !std::exchange(watching_, true)) {
      changed_.notify_all();
    }
    lock.unlock();
    if (helper != nullptr) sem_post(&helper->wake);
  }

  void work(std::unique_lock<std::mutex>& lock) {
    Worker self;
    sem_init(&self.wake, 0, 0);
    all_.push_back(&self);
    do {
      while (Task* task = queue_.pop()) {
        backlog.store(queue_.size(), std::memory_order_relaxed);
        self.task_began = interval_;
        call_for_help(lock);
        task->run();
        lock.lock();
      }
    } while (!stopping_ && rest(self, lock));
    std::erase(all_, &self);
    --workers;
    sem_destroy(&self.wake);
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

  void watch(std::unique_lock<std::mutex>& lock) {
    while (!stopping_) {
      watching_ = !queue_.empty();
      changed_.wait(lock, [this] { return watching_ || stopping_; });
      for (int quiet = 0; quiet < quiet_intervals && !stopping_;) {
        changed_.wait_for(lock, watch_interval);
        ++interval_;
        quiet = queue_.empty() ? quiet + 1 : 0;
        if (quiet == 0) grow_if_blocked(lock);
      }
    }
  }

  void grow_if_blocked(std::unique_lock<std::mutex>& lock) {
    if (!idle_.empty() || workers >= max_ || all_.size() < workers) return;
    std::vector<pid_t> recent;
    for (const Worker* worker : all_) {
      if (interval_ - worker->task_began < long_task_intervals) recent.push_back(worker->thread);
    }
    lock.unlock();
    const auto useful = static_cast<std::size_t>(std::ranges::count_if(recent, is_runnable));
    lock.lock();
    if (useful >= base_ || stopping_ || !idle_.empty()) return;
    try {
      // Half as many again each time, so that many blocked calls are all served soon.
      for (auto count = std::min({queue_.size(), workers / 2 + 1, max_ - workers}); count-- > 0;) {
        spawn(&Pool::work, "byname-worker");
        ++workers;
      }
    } catch (const std::system_error& error) {
      max_ = workers;
      log(Severity::warning, fmt::format("the worker pool cannot grow: {}", error.what()));
    }
  }

  const std::size_t base_;
  std::size_t max_;
  void (*const on_rest_)();
  std::mutex mutex_;
  std::condition_variable changed_;
  TaskList queue_;
  std::vector<Worker*> all_;
  std::vector<Worker*> idle_;
  std::size_t running_ = 0;
  std::uint64_t interval_ = 0;
  bool watching_ = false;
  bool stopping_ = false;
};

Workers::Workers(std::size_t threads, std::size_t max_threads, void (*on_rest)())
    : pool_(std::make_shared<Pool>(threads, max_threads, on_rest)) {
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
