#pragma once

#include <byname/call/objects/object_table.hpp>

namespace byname::detail {

/// Holds the table's mutex. Once it has let go, it sends the objects that have lost their last hold
/// to their turns, or to `lane` if that is given.
class ObjectTable::Change {
 public:
  using Objects = ObjectList<ByHolder>;

  explicit Change(ObjectTable& table, LaneDisposals* lane = nullptr)
      : table_(table), lane_(lane), lock_(table.mutex_) {}
  Change(const Change&) = delete;
  Change& operator=(const Change&) = delete;
  ~Change();

  /// Releases its children first, the newest first.
  void release(HeldObject& root, ReleaseCause cause);
  void drop(HeldObject& held) {
    if (--held.holds == 0) unheld_.push_back(held);
  }
  void drop(KeptArguments* arguments);
  void dispose(Objects& objects) { unheld_.splice(unheld_.end(), objects); }
  /// Frees a record whose object has gone. What that frees in the same turn is added to `next`.
  void bury(HeldObject& held, Objects& next);

 private:
  void unlist(HeldObject& held, ReleaseCause cause);

  ObjectTable& table_;
  LaneDisposals* const lane_;
  std::unique_lock<std::mutex> lock_;
  Objects unheld_;
};

/// Destroys objects that share a turn, in order.
class ObjectTable::Disposal final : public Task {
 public:
  /// Under the mutex.
  Disposal(ObjectTable& table, TurnQueue& turn);

  void add(HeldObject& held) { objects_.push_back(held); }
  TurnQueue& turn() const { return **entry_; }

 private:
  void run() override;

  const std::shared_ptr<ObjectTable> table_;
  const decltype(disposals_)::iterator entry_;
  Change::Objects objects_;
};

}  // namespace byname::detail
