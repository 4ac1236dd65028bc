#include <algorithm>
#include <byname/execution/workers.hpp>
#include <byname/net/inbox.hpp>
#include <vector>

namespace byname::detail {
namespace {

thread_local std::vector<std::shared_ptr<Inbox>> inboxes_to_wake;

}  // namespace

void Inbox::post(Task& task) {
  std::unique_lock lock(mutex_);
  tasks_.push_back(task);
  if (rest_ == Rest::none) return;
  if (rest_ == Rest::nap && workers_.owns_this_thread()) {
    if (std::ranges::none_of(inboxes_to_wake,
                             [this](auto& inbox) { return inbox.get() == this; })) {
      inboxes_to_wake.push_back(shared_from_this());
    }
    return;
  }
  rest_ = Rest::none;
  // Once unlocked, the loop may finish its last work and go.
  const auto self = shared_from_this();
  lock.unlock();
  wake();
}

void Inbox::nudge() {
  std::unique_lock lock(mutex_);
  nudged_ = true;
  if (std::exchange(rest_, Rest::none) == Rest::none) return;
  lock.unlock();
  wake();
}

void Inbox::wake_waiting_loops() {
  while (!inboxes_to_wake.empty()) {
    const auto inbox = std::move(inboxes_to_wake.back());
    inboxes_to_wake.pop_back();
    std::unique_lock lock(inbox->mutex_);
    if (inbox->tasks_.empty() || std::exchange(inbox->rest_, Rest::none) == Rest::none) continue;
    lock.unlock();
    inbox->wake();
  }
}

void Inbox::wake() {
  const std::lock_guard lock(waking_);
  if (wake_) wake_();
}

void Inbox::take_all(TaskList& tasks) {
  const std::lock_guard lock(mutex_);
  rest_ = Rest::none;
  nudged_ = false;
  tasks.take(tasks_);
}

Rest Inbox::begin_rest(Rest wanted) {
  const std::lock_guard lock(mutex_);
  return rest_ = tasks_.empty() && !nudged_ ? wanted : Rest::none;
}

void Inbox::end_rest() {
  const std::lock_guard lock(mutex_);
  rest_ = Rest::none;
}

void Inbox::close() {
  const std::lock_guard lock(waking_);
  wake_ = nullptr;
}

}  // namespace byname::detail
