#include "reaper.hpp"

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <byname/execution/log.hpp>
#include <byname/execution/monitor.hpp>
#include <byname/execution/turn_queue.hpp>
#include <byname/memory/lifetimes.hpp>
#include <byname/memory/thread_state.hpp>
#include <byname/reflection/names.hpp>
#include <thread>

namespace byname::detail {
namespace {

/// A memory barrier on every thread at once. A call counts itself and then checks its object, with
/// no fence between; after this, each call is either visible here or sees the object withdrawn.
void fence_all_threads() {
  static const bool registered =
      syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0;
  if (registered && syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) == 0) return;
  // Under a sandbox that forbids the call: no processor holds a store back for this long.
  std::this_thread::sleep_for(std::chrono::milliseconds(5));
}

bool is_idle(const Service& service) {
  // Its index may be another object's by now.
  if (service.vacated()) return true;
  std::int32_t calls = 0;
  for_each_thread_state([&](ThreadState& thread) {
    calls +=
        std::atomic_ref(thread.calls_in_flight[service.index()]).load(std::memory_order_acquire);
  });
  return calls == 0;
}

/// Threads for destructors, which may block. There are none until one is needed.
struct DestructorPool : Workers {
  DestructorPool() : Workers(0, 64) {}
};

/// A task for that pool, which deletes itself.
class Errand final : public Task {
 public:
  static Errand& make(std::function<void()> work) { return *new Errand(std::move(work)); }
  static void submit(std::function<void()> work) {
    process_wide<DestructorPool>().submit(make(std::move(work)));
  }

 private:
  explicit Errand(std::function<void()> work) : work_(std::move(work)) {
    workers = &process_wide<DestructorPool>();
  }
  void run() override { std::unique_ptr<Errand>(this)->work_(); }

  std::function<void()> work_;
};

}  // namespace

/// What a `Turn::on` executor is given. If the loop drops it unrun, the loop has ended.
class Reaper::LoopVisit {
 public:
  LoopVisit(std::shared_ptr<Reaper> reaper, std::shared_ptr<Service> service)
      : reaper_(std::move(reaper)), service_(std::move(service)) {}
  LoopVisit(const LoopVisit&) = delete;
  LoopVisit& operator=(const LoopVisit&) = delete;
  ~LoopVisit() {
    if (!service_ || !service_->vacate()) return;
    Errand::submit(
        [reaper = reaper_, service = service_] { reaper->wait_for_turn_and_release(service); });
  }

  void run() {
    const std::shared_ptr<Service> service = std::move(service_);
    const std::shared_ptr<TurnQueue> turn = service->vacate();
    if (!turn) return;
    // The loop is not kept waiting for another thread: it is asked again.
    if (!turn->try_lock_first()) return reaper_->dispose_when_idle(service);
    const std::lock_guard held(*turn, std::adopt_lock);
    reaper_->release(service);
  }

 private:
  std::shared_ptr<Reaper> reaper_;
  std::shared_ptr<Service> service_;
};

void Reaper::retire(const std::shared_ptr<Service>& service) {
  {
    const std::lock_guard lock(mutex_);
    unreleased_.insert(service);
  }
  fence_all_threads();
  if (thread_state().serves_io || !is_idle(*service)) return dispose_when_idle(service);
  dispose(service);
}

void Reaper::close(const Services& last) {
  {
    const std::lock_guard lock(posting_);
    closed_ = true;
  }
  std::unique_lock lock(mutex_);
  Services all(unreleased_.begin(), unreleased_.end());
  lock.unlock();
  all.insert(all.end(), last.begin(), last.end());
  if (!last.empty()) fence_all_threads();
  for (const auto& service : all) {
    if (thread_state().serves_io || !is_idle(*service)) {
      dispose_when_idle(service);
    } else {
      wait_for_turn_and_release(service);
    }
  }
}

/// The monitor polls, so that a finishing call has nothing to check.
void Reaper::dispose_when_idle(const std::shared_ptr<Service>& service) {
  keep_checking([self = shared_from_this(), waiting = service]() mutable {
    if (!is_idle(*waiting)) return true;
    Errand::submit([self = std::move(self), idle = std::move(waiting)] { self->dispose(idle); });
    return false;
  });
}

void Reaper::dispose(const std::shared_ptr<Service>& service) {
  const std::shared_ptr<TurnQueue> turn = service->vacate();
  if (!turn) return;
  if (turn->executor()) {
    if (!send_to_loop(service, *turn)) wait_for_turn_and_release(service);
  } else if (turn->try_lock()) {
    const std::lock_guard held(*turn, std::adopt_lock);
    turn->run_with_turn([&] { release(service); });
  } else {
    turn->enqueue(Errand::make([self = shared_from_this(), service] { self->release(service); }));
  }
}

bool Reaper::send_to_loop(const std::shared_ptr<Service>& service, const TurnQueue& turn) {
  const std::lock_guard lock(posting_);
  if (closed_) return false;
  try {
    turn.executor()(
        [visit = std::make_shared<LoopVisit>(shared_from_this(), service)] { visit->run(); });
  } catch (const std::exception& error) {
    log(Severity::warning, service->name() + " is destroyed off its loop, whose executor threw " +
                               quoted(error.what()));
  }
  return true;
}

void Reaper::wait_for_turn_and_release(const std::shared_ptr<Service>& service) {
  if (const auto turn = service->vacate()) turn->run_with_turn([&] { release(service); });
}

void Reaper::release(const std::shared_ptr<Service>& service) {
  // A destructor may end the registry.
  const auto self = shared_from_this();
  service->release();
  const std::lock_guard lock(mutex_);
  unreleased_.erase(service);
}

}  // namespace byname::detail
