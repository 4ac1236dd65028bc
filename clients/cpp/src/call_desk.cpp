#include "call_desk.hpp"

#include <algorithm>

#include "batcher.hpp"

// Which thread drives the batcher, and how work reaches it. What the threads run is in mailbox.cpp.

namespace byname::detail::remote {
namespace {

/// How long the client's thread leaves work for a caller, who would otherwise have to wake it.
constexpr std::chrono::milliseconds moment{1};

/// How long the next batch waits for each caller that the last one woke.
constexpr std::chrono::microseconds time_to_return{20};
constexpr std::chrono::microseconds longest_gathering{1000};
/// If they do not come back in that time, this many batches go without waiting.
constexpr int batches_after_vain_wait = 32;

}  // namespace

bool CallDesk::Inbox::empty() const {
  return calls.empty() && cancelled.empty() && streams.empty() && releases.empty() &&
         answers.empty();
}

void CallDesk::Inbox::clear() {
  calls.clear();
  cancelled.clear();
  streams.clear();
  releases.clear();
  answers.clear();
}

void CallDesk::add_call(std::shared_ptr<PendingCall> call) {
  unsettled_.fetch_add(1, std::memory_order_relaxed);
  if (call->blocking && returning_ > 0) {
    if (--returning_ == 0) all_returned_.notify_one();
  }
  inbox_.calls.push_back(std::move(call));
}

void CallDesk::submit(std::shared_ptr<PendingCall> call, bool may_linger) {
  Lock lock(mutex_);
  add_call(std::move(call));
  summon(lock, !may_linger);
}

void CallDesk::cancel(std::shared_ptr<PendingCall> call, Status cause) {
  CallbackGroup* const group = callbacks_of(*call);
  if (group != nullptr && !group->decided.exchange(true)) group->revoked = true;
  Lock lock(mutex_);
  if (closed_) return;
  inbox_.cancelled.push_back({std::move(call), std::move(cause)});
  summon(lock, true);
}

void CallDesk::poke(std::shared_ptr<PendingCall> streaming) {
  Lock lock(mutex_);
  if (closed_) return;
  inbox_.streams.push_back(std::move(streaming));
  summon(lock, true);
}

void CallDesk::release(Release release) {
  Lock lock(mutex_);
  if (closed_) return;
  inbox_.releases.push_back(std::move(release));
  summon(lock, false);
}

void CallDesk::hurry() {
  Lock lock(mutex_);
  if (!inbox_.empty()) summon(lock, true);
}

void CallDesk::stop() {
  Lock lock(mutex_);
  stopping_ = true;
  summon(lock, true);
}

void CallDesk::summon(Lock& lock, bool at_once) {
  inbox_is_urgent_ = inbox_is_urgent_ || at_once;
  if (driver_ != nullptr) {
    if (!std::exchange(driver_is_asleep_, false)) return;
    lock.unlock();
    events_.wake();
  } else if (at_once) {
    wanted_now_ = true;
    lock.unlock();
    own_.changed.notify_one();
  } else {
    want_soon();
  }
}

void CallDesk::want_soon() {
  wanted_soon_ = true;
  if (std::exchange(dozing_, false)) own_.changed.notify_one();
}

void CallDesk::take(Inbox& empty) {
  const Lock lock(mutex_);
  std::swap(inbox_, empty);
  inbox_is_urgent_ = false;
}

EventQueue::Event CallDesk::next_event(Deadline until) {
  Lock lock(mutex_);
  driver_is_asleep_ = inbox_.empty() && !stopping_ && !driver_->news && garbage_.empty();
  if (!driver_is_asleep_) until = Deadline::min();
  lock.unlock();
  const EventQueue::Event event = events_.next(until);
  lock.lock();
  driver_is_asleep_ = false;
  return event;
}

void CallDesk::settled(const PendingCall& call) {
  if (call.blocking && drives_for_others_) ++returning_;
  unsettled_.fetch_sub(1, std::memory_order_relaxed);
}

void CallDesk::run() {
  Lock lock(mutex_);
  started_ = true;
  while (!stopping_ || driver_ != nullptr || !own_.entries.empty()) {
    own_.news = false;
    if (run_next(lock, own_, nullptr)) continue;
    if (driver_ != nullptr || !wanted_now_) {
      nap(lock);
      continue;
    }
    drive(lock, own_, [this] {
      drives_for_others_ = true;
      batcher_.turn(no_deadline);
      if (returning_ > 0) gather();
    });
  }
  started_ = false;
  drive(lock, own_, [this] { batcher_.shut_down(); });
  closed_ = true;
  while (run_next(lock, own_, nullptr)) {
  }
  const Inbox left = std::exchange(inbox_, {});
  lock.unlock();
}

void CallDesk::nap(Lock& lock) {
  if (!std::exchange(wanted_soon_, false)) {
    dozing_ = true;
    own_.changed.wait(lock);
    dozing_ = false;
    return;
  }
  const std::uint64_t drives_before = drives_;
  if (own_.changed.wait_for(lock, moment) == std::cv_status::no_timeout) {
    wanted_soon_ = true;
  } else if (drives_ == drives_before && driver_ == nullptr) {
    wanted_now_ = true;
  }
}

void CallDesk::stand_in() {
  Lock lock(mutex_);
  if (!started_ || driver_ != nullptr) return;
  Mailbox none;
  drive(lock, none, [this] { batcher_.turn(Deadline::min()); });
}

void CallDesk::drive(Lock& lock, Mailbox& box, FunctionRef<void()> work) {
  driver_ = &box;
  ++drives_;
  alerted_waiter_ = drives_for_others_ = false;
  lock.unlock();
  work();
  const bool callers_drive = batcher_.callers_drive();
  const bool listening = batcher_.listening();
  std::vector<std::shared_ptr<const void>> garbage = std::exchange(garbage_, {});
  lock.lock();
  leave(callers_drive, listening, drives_for_others_ && !alerted_waiter_);
  if (garbage.empty()) return;
  lock.unlock();
  garbage.clear();
  lock.lock();
}

void CallDesk::leave(bool callers_drive, bool listening, bool may_stay) {
  driver_ = nullptr;
  std::size_t attended = 0;
  Mailbox* sleeper = nullptr;
  for (const PendingCall* call : attended_) {
    if (call->settled) continue;
    ++attended;
    if (Mailbox* const box = call->waiter; box->asleep) sleeper = box;
  }
  wanted_now_ = !callers_drive || stopping_ || inbox_is_urgent_ || sleeper != nullptr ||
                unsettled_ > attended || (may_stay && listening);
  if (!wanted_now_) {
    if (listening || !inbox_.empty()) want_soon();
    return;
  }
  own_.changed.notify_one();
  if (sleeper != nullptr && (own_is_busy_ || !own_.entries.empty())) alert(*sleeper);
}

/// Threads that call in a loop come back one at a time, and would each get a batch of their own.
void CallDesk::gather() {
  if (has_unsettled()) batcher_.handle_ready_events();
  Lock lock(mutex_);
  const auto patience = std::min(returning_.load() * time_to_return, longest_gathering);
  if (gatherings_to_skip_ > 0) {
    --gatherings_to_skip_;
  } else if (returning_ > 1 && own_.entries.empty() &&
             !all_returned_.wait_for(lock, patience, [this] { return returning_ == 0; })) {
    gatherings_to_skip_ = batches_after_vain_wait;
  }
  returning_ = 0;
}

void CallDesk::attend(const std::shared_ptr<PendingCall>& call) noexcept {
  Mailbox fresh;
  Mailbox* const inherited = mailbox_in_use();
  Mailbox& box = inherited != nullptr ? *inherited : fresh;
  CallbackGroup* const group = call->blocking ? callbacks_of(*call) : nullptr;
  Lock lock(mutex_);
  if (call->waiter != nullptr) {
    lock.unlock();
    return call->sleep_until_finished();
  }
  call->waiter = &box;
  attended_.push_back(call.get());
  if (group != nullptr) group->home = &box;
  if (call->blocking) add_call(call);

  for (box.news = false; !call->finished(); box.news = false) {
    if (run_next(lock, box, call.get())) continue;
    if (callbacks_of(*call) != nullptr) repay_held_back(box, call);
    if (driver_ == nullptr) {
      drive(lock, box, [&] {
        while (!box.news && garbage_.empty()) batcher_.turn(no_deadline);
      });
      continue;
    }
    if (!inbox_.empty() && std::exchange(driver_is_asleep_, false)) events_.wake();
    box.asleep = true;
    box.changed.wait(lock);
    box.asleep = false;
  }

  if (group != nullptr) {
    // Callbacks that came before the reply run before the caller has it.
    for (auto left = box.entries.size(); left > 0 && run_next(lock, box, call.get());) --left;
    lock.unlock();
    conclude(*call);
    lock.lock();
    hand_back(*group, box);
  }
  call->waiter = nullptr;
  std::erase(attended_, call.get());
}

}  // namespace byname::detail::remote
