#include <byname/execution/monitor.hpp>
#include <byname/execution/threads.hpp>
#include <byname/memory/lifetimes.hpp>
#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>

namespace byname::detail {
namespace {

class Monitor {
 public:
  void start() {
    const std::lock_guard lock(mutex_);
    if (!started_) start_thread("byname-monitor", [this] { run(); });
    started_ = true;
  }

  void add(std::function<bool()> check) {
    const std::lock_guard lock(mutex_);
    added_.push_back(std::move(check));
    has_checks_.notify_one();
  }

 private:
  using Checks = std::list<std::function<bool()>>;

  [[noreturn]] void run() {
    for (Checks checks;;) {
      {
        std::unique_lock lock(mutex_);
        has_checks_.wait(lock, [&] { return !checks.empty() || !added_.empty(); });
        checks.splice(checks.end(), added_);
      }
      checks.remove_if([](const std::function<bool()>& check) { return !check(); });
      std::this_thread::sleep_for(monitor_interval);
    }
  }

  std::mutex mutex_;
  std::condition_variable has_checks_;
  Checks added_;
  bool started_ = false;
};

}  // namespace

void start_monitor() { process_wide<Monitor>().start(); }

void keep_checking(std::function<bool()> check) {
  start_monitor();
  process_wide<Monitor>().add(std::move(check));
}

}  // namespace byname::detail
