#include "objects/object_change.hpp"

#include <byname/call/objects/lane_disposals.hpp>
#include <byname/dispatch/detail/binding.hpp>
#include <byname/dispatch/detail/object_turns.hpp>
#include <byname/execution/turn_queue.hpp>

namespace byname::detail {

ObjectTable::Change::~Change() {
  if (lane_ != nullptr && !unheld_.empty()) {
    table_.with_lanes_ += unheld_.size();
    lane_->add(unheld_);
  }
  unheld_.splice(unheld_.begin(), table_.undisposed_);
  TaskList disposals;
  try {
    while (!unheld_.empty()) {
      HeldObject& held = unheld_.front();
      Disposal*& queued = table_.queued_disposals_[held.turn];
      if (queued == nullptr) disposals.push_back(*(queued = new Disposal(table_, *held.turn)));
      unheld_.pop_front();
      queued->add(held);
    }
  } catch (const std::bad_alloc&) {
    // A release cannot be undone or refused, so the next change tries again.
    table_.undisposed_.swap(unheld_);
  }
  lock_.unlock();
  while (auto* disposal = static_cast<Disposal*>(disposals.pop())) {
    disposal->turn().shared_from_this()->enqueue(*disposal);
  }
}

void ObjectTable::Change::release(HeldObject& root, ReleaseCause cause) {
  HeldObject* const maker = root.ObjectHook<ByMaker>::is_linked() ? root.maker : nullptr;
  // With no recursion, as a line of descent can be as long as a caller likes.
  for (HeldObject* held = &root; held != nullptr;) {
    if (!held->children.empty()) {
      held = &held->children.back();
    } else if (held == &root) {
      unlist(*std::exchange(held, nullptr), cause);
    } else {
      unlist(*std::exchange(held, held->maker), ReleaseCause::with_maker);
    }
  }
  // Its uses were the maker's too.
  if (maker != nullptr && cause != ReleaseCause::expired) table_.touch(*maker, Clock::now());
}

void ObjectTable::Change::unlist(HeldObject& held, ReleaseCause cause) {
  held.ObjectHook<ByHolder>::unlink();
  held.ObjectHook<ByMaker>::unlink();
  table_.references_.erase(&held);
  if (held.leased) --table_.leased_count_;
  held.released = true;
  if (!held.was_kept) table_.refund(*std::exchange(held.account, nullptr));
  ++table_.releases_[static_cast<std::size_t>(cause)];
  drop(held);
}

void ObjectTable::Change::drop(KeptArguments* arguments) {
  if (arguments == nullptr || --arguments->holds > 0) return;
  for (HeldObject* held : arguments->objects) drop(*held);
  delete arguments;
}

void ObjectTable::Change::bury(HeldObject& held, Objects& next) {
  Objects earlier;
  earlier.swap(unheld_);
  drop(held.arguments);
  if (held.maker != nullptr) drop(*held.maker);
  unheld_.clear_and_dispose(
      [&](HeldObject* freed) { (freed->turn == held.turn ? next : earlier).push_back(*freed); });
  unheld_.swap(earlier);
  if (held.grant != nullptr) {
    --held.grant->alive;
    if (held.account != nullptr) table_.refund(*held.account);
    delete &held;
    return;
  }
  const std::unique_ptr<NamedMaker> named(static_cast<NamedMaker*>(&held));
  const auto entry = table_.named_makers_.find(named->service.get());
  if (entry != table_.named_makers_.end() && entry->second == named.get()) {
    table_.named_makers_.erase(entry);
  }
}

void ObjectTable::destroy(ObjectList<ByHolder>& objects, bool on_lane) {
  // An I/O thread never runs a named object's destructor, and this may be all that is left of one.
  const auto is_withdrawn = [](const HeldObject& held) {
    return held.grant == nullptr && !static_cast<const NamedMaker&>(held).service->exposed();
  };
  while (!objects.empty()) {
    if (on_lane && std::ranges::any_of(objects, is_withdrawn))
      return Change(*this).dispose(objects);
    ObjectList<ByHolder> dying;
    dying.swap(objects);
    for (HeldObject& held : dying) {
      // First, or the next object at that address would be given this turn.
      forget_turn(held.object.get());
      held.object.reset();
    }
    Change change(*this);
    dying.clear_and_dispose([&](HeldObject* held) { change.bury(*held, objects); });
  }
}

void ObjectTable::destroy_from_lane(ObjectList<ByHolder>& objects, std::size_t count) {
  destroy(objects, true);
  with_lanes_ -= count;
}

void ObjectTable::dispose_from_lane(ObjectList<ByHolder>& objects) {
  const std::size_t count = objects.size();
  Change(*this).dispose(objects);
  with_lanes_ -= count;
}

ObjectTable::Disposal::Disposal(ObjectTable& table, TurnQueue& turn)
    : table_(table.shared_from_this()), entry_(table.disposals_.insert(turn.shared_from_this())) {
  workers = table.workers_.get();
}

void ObjectTable::Disposal::run() {
  const std::unique_ptr<Disposal> self(this);
  {
    const std::lock_guard lock(table_->mutex_);
    table_->queued_disposals_.erase(&turn());
  }
  table_->destroy(objects_, false);
  decltype(disposals_)::node_type dropped_after_unlocking;
  const std::lock_guard lock(table_->mutex_);
  dropped_after_unlocking = table_->disposals_.extract(entry_);
  table_->disposed_.notify_all();
}

bool ObjectTable::close(Clock::time_point end) {
  {
    Change change(*this);
    closed_ = true;
    for (HeldObject* held : std::vector<HeldObject*>(references_.begin(), references_.end())) {
      if (!held->released) change.release(*held, ReleaseCause::disconnected);
    }
  }
  std::unique_lock lock(mutex_);
  const auto all_gone = [this] {
    return with_lanes_ == 0 && disposals_.empty() && undisposed_.empty();
  };
  while (!disposed_.wait_for(lock, std::chrono::milliseconds(1), all_gone)) {
    if (Clock::now() >= end) return false;
    const std::vector turns(disposals_.begin(), disposals_.end());
    lock.unlock();
    {
      const Change takes_undisposed(*this);
    }
    // Nobody else will: a program's own loop may have ended, and this thread may have the turn.
    for (const auto& turn : turns) {
      if (!turn->executor() && !turn->held_here()) continue;
      turn->run_here(
          [](const Task& task) { return dynamic_cast<const Disposal*>(&task) != nullptr; });
    }
    lock.lock();
  }
  return true;
}

}  // namespace byname::detail
