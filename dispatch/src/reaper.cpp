#include "reaper.hpp"

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <byname/dispatch/thread_state.hpp>
#include <thread>

namespace byname::detail {
namespace {

constexpr std::chrono::milliseconds reap_interval(5);

/// A memory barrier on every thread at once. A call counts itself and then checks its object, with
/// no fence between; after this, each call is either visible here or sees the object withdrawn.
void fence_all_threads() {
  static const bool registered =
      syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0;
  if (registered && syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) == 0) return;
  // Under a sandbox that forbids the call: no processor holds a store back for this long.
  std::this_thread::sleep_for(reap_interval);
}

bool is_idle(const Service& service) {
  std::int32_t calls = 0;
  for_each_thread_state([&](ThreadState& thread) {
    calls +=
        std::atomic_ref(thread.calls_in_flight[service.index()]).load(std::memory_order_acquire);
  });
  return calls == 0;
}

void release_idle(std::vector<std::shared_ptr<Service>>& services) {
  std::erase_if(services, [](const std::shared_ptr<Service>& service) {
    return is_idle(*service) && (service->release(), true);
  });
}

/// Polls, so that a finishing call has nothing to check. Its thread runs only while services wait.
class Reaper {
 public:
  void add(const std::vector<std::shared_ptr<Service>>& services) {
    const std::lock_guard lock(mutex_);
    added_.insert(added_.end(), services.begin(), services.end());
    if (!std::exchange(running_, true)) std::thread([this] { run(); }).detach();
  }

 private:
  void run() {
    for (std::vector<std::shared_ptr<Service>> busy; collect(busy);) {
      release_idle(busy);
      std::this_thread::sleep_for(reap_interval);
    }
  }

  bool collect(std::vector<std::shared_ptr<Service>>& busy) {
    const std::lock_guard lock(mutex_);
    busy.insert(busy.end(), added_.begin(), added_.end());
    added_.clear();
    running_ = !busy.empty();
    return running_;
  }

  std::mutex mutex_;
  std::vector<std::shared_ptr<Service>> added_;
  bool running_ = false;
};

}  // namespace

void retire(std::vector<std::shared_ptr<Service>> services) {
  if (services.empty()) return;
  for (const auto& service : services) service->withdraw();
  fence_all_threads();
  if (!thread_state().serves_io) release_idle(services);
  static auto& reaper = *new Reaper();
  if (!services.empty()) reaper.add(services);
}

}  // namespace byname::detail
