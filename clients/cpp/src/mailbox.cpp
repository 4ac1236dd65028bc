#include <algorithm>
#include <ranges>

#include "call_desk.hpp"

// The half of CallDesk that gives threads their replies and callbacks, and keeps those in order.

namespace byname::detail::remote {
namespace {

std::atomic<std::uint64_t> last_callback_group = 0;
std::atomic<std::uint64_t> last_chain = 0;

std::uint64_t chain_of_thread() {
  thread_local const std::uint64_t chain = ++last_chain;
  return chain;
}

bool keeps_order(const Mailbox::Entry& entry) { return entry.call || entry.callback->tag == 0; }

void count_in(Mailbox& box, const CallbackRun& callback) {
  if (callback.tag != 0) ++box.with_result;
  box.latest_group = std::max(box.latest_group, callback.given->group->serial);
}

}  // namespace

struct CallDesk::Scope {
  const CallDesk* desk;
  Mailbox* box;
  /// Null inside `then`.
  const CallbackRun* callback;
  /// The innermost callback on this thread whose server is waiting for it, or null.
  const CallbackRun* within;
  std::uint64_t chain;
  const Scope* outer;
};

thread_local const CallDesk::Scope* CallDesk::innermost_ = nullptr;

const CallDesk::Scope* CallDesk::scope() const {
  const Scope* found = innermost_;
  while (found != nullptr && found->desk != this) found = found->outer;
  return found;
}

Mailbox* CallDesk::mailbox_in_use() const {
  const Scope* const inside = scope();
  return inside != nullptr ? inside->box : nullptr;
}

bool CallDesk::in_then() const {
  const auto is_then = [](const Scope* run) { return run != nullptr && run->callback == nullptr; };
  return is_then(innermost_) || is_then(scope());
}

bool CallDesk::in_callback() const {
  const Scope* const inside = scope();
  return inside != nullptr && inside->callback != nullptr;
}

void CallDesk::note_maker(PendingCall& call) const {
  const Scope* const inside = scope();
  call.nested = inside != nullptr && inside->callback != nullptr;
  // A callback's calls must not queue behind its thread's, one of which is waiting for it.
  call.chain = call.nested ? inside->chain : chain_of_thread();
  if (!call.nested || inside->within == nullptr) return;
  attach(call).within = inside->within->tag;
  call.attachments->within_link = inside->within->link;
}

std::shared_ptr<CallbackGroup> CallDesk::make_group() {
  auto group = std::make_shared<CallbackGroup>();
  group->serial = ++last_callback_group;
  return group;
}

void CallDesk::answer(CallbackAnswer answer) {
  // A thread that is blocked in a call is about to drive.
  const bool at_once = mailbox_in_use() == &own_;
  Lock lock(mutex_);
  if (closed_) return;
  inbox_.answers.push_back(std::move(answer));
  summon(lock, at_once);
}

void CallDesk::alert(Mailbox& box) {
  box.news = true;
  if (driver_ == &box) {
    if (std::exchange(driver_is_asleep_, false)) events_.wake();
    return;
  }
  alerted_waiter_ = true;
  box.asleep = false;
  box.changed.notify_one();
}

void CallDesk::tell_waiter(const PendingCall& call) {
  if (call.waiter == nullptr) return;
  const Lock lock(mutex_);
  if (Mailbox* const box = call.waiter) alert(*box);
}

void CallDesk::deliver(const std::shared_ptr<PendingCall>& call) {
  // A blocked thread runs its own call's callbacks before it returns.
  const bool follows_callbacks = callbacks_of(*call) != nullptr && !call->blocking;
  // The client's thread cannot reach a later entry while it is blocked in this call.
  const bool may_pass = call->nested || (call->blocking && call->waiter == &own_);
  if (!follows_callbacks && (may_pass || in_order_ == 0) && call->try_publish()) {
    return tell_waiter(*call);
  }
  const Lock lock(mutex_);
  ++in_order_;
  own_.entries.push_back({call, nullptr});
  alert(own_);
}

void CallDesk::deliver(CallbackRun callback) {
  Mailbox::Entry entry{nullptr, std::make_unique<CallbackRun>(std::move(callback))};
  const Lock lock(mutex_);
  Mailbox* const home = entry.callback->given->group->home;
  Mailbox& box = home != nullptr ? *home : own_;
  if (&box == &own_ && keeps_order(entry)) ++in_order_;
  count_in(box, *entry.callback);
  box.entries.push_back(std::move(entry));
  alert(box);
}

bool CallDesk::run_next(Lock& lock, Mailbox& box, const PendingCall* awaited) {
  // Each of many waiting entries may make a call, and must not then go through all the others.
  if (awaited != nullptr && awaited->blocking && box.with_result == 0 &&
      box.latest_group <= box.floor) {
    return false;
  }
  const auto may_run = [&](const Mailbox::Entry& entry) {
    if (awaited == nullptr) return true;
    if (entry.callback) {
      return entry.callback->tag != 0 || entry.callback->given->group->serial > box.floor;
    }
    // The read that is awaited may be waiting for its stream's end.
    return entry.call.get() == awaited ||
           (awaited->attachments && !awaited->attachments->whole.owner_before(entry.call) &&
            !entry.call.owner_before(awaited->attachments->whole));
  };
  const auto next = std::ranges::find_if(box.entries, may_run);
  if (next == box.entries.end()) return false;
  Mailbox::Entry entry = std::move(*next);
  box.entries.erase(next);
  const bool is_own = &box == &own_;
  const bool in_order = keeps_order(entry);
  const bool was_busy = is_own && std::exchange(own_is_busy_, true);
  const std::uint64_t floor = box.floor;
  if (in_order) {
    box.floor = last_callback_group;
  } else {
    --box.with_result;
  }
  lock.unlock();
  run_entry(std::move(entry), box);
  lock.lock();
  box.floor = floor;
  if (is_own) own_is_busy_ = was_busy;
  if (is_own && in_order) --in_order_;
  return true;
}

void CallDesk::run_entry(Mailbox::Entry entry, Mailbox& box) {
  CallbackRun* const callback = entry.callback.get();
  const Scope* const enclosing = scope();
  Scope inside{this, &box,      callback, enclosing != nullptr ? enclosing->within : nullptr,
               0,    innermost_};
  innermost_ = &inside;
  if (callback != nullptr) {
    if (callback->tag != 0) inside.within = callback;
    inside.chain = ++last_chain;
    callback->run();
  } else {
    if (callbacks_of(*entry.call) != nullptr && !entry.call->blocking) conclude(*entry.call);
    PendingCall::publish(entry.call);
    tell_waiter(*entry.call);
  }
  innermost_ = inside.outer;
  entry = {};
}

void CallDesk::repay_held_back(Mailbox& box, const std::shared_ptr<PendingCall>& call) {
  for (Mailbox::Entry& entry : std::views::reverse(box.entries)) {
    if (!entry.callback) continue;
    CallbackRun& held = *entry.callback;
    if (held.repaid) return;
    if (held.link->callback_advance > most_overdrawn) {
      return inbox_.cancelled.push_back(
          {call,
           {Code::resource_exhausted,
            "too many callbacks are waiting for the one that made this call to return"}});
    }
    held.repaid = true;
    held.link->callback_advance += held.cost();
    inbox_.answers.push_back({.link = held.link, .credit = held.cost()});
  }
}

void CallDesk::hand_back(CallbackGroup& group, Mailbox& box) {
  group.home = nullptr;
  if (&box == &own_) return;
  for (auto next = box.entries.begin(); next != box.entries.end();) {
    const auto entry = next++;
    if (entry->callback->given->group.get() != &group) continue;
    if (keeps_order(*entry)) ++in_order_;
    if (!keeps_order(*entry)) --box.with_result;
    count_in(own_, *entry->callback);
    own_.entries.splice(own_.entries.end(), box.entries, entry);
    alert(own_);
  }
}

}  // namespace byname::detail::remote
