#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
#include <byname/call/objects/held_object.hpp>
#include <byname/call/objects/object_counts.hpp>
#include <byname/execution/workers.hpp>
#include <byname/net/timer.hpp>
#include <byname/reflection/context.hpp>
#include <byname/server/options.hpp>
#include <condition_variable>
#include <set>

namespace byname::detail {

class LaneDisposals;

/// Where a call's objects belong. Its holds on the records are the call's to drop.
struct Lineage {
  const ObjectAccount* account = nullptr;
  /// Null if they are leased.
  PipeObjects* pipe = nullptr;
  /// A reference's record or a named object's; null for neither.
  HeldObject* maker = nullptr;
  KeptArguments* arguments = nullptr;
  std::span<const std::string> roles;
  bool independent = false;
};

/// A server's references. Thread-safe. An object is destroyed later, in its turn: by a task, or by
/// the lane whose `LaneDisposals` a function was given. Only that lane may pass those.
class ObjectTable : public std::enable_shared_from_this<ObjectTable> {
 public:
  ObjectTable(const Options& options, std::shared_ptr<Workers> workers);

  // Using. A record that is in use is neither destroyed nor expired.

  /// Throws `Error` unless this caller may use the reference.
  HeldObject& begin_use(std::string_view reference, const Caller* caller);
  /// Null if the reference has been released.
  HeldObject* begin_use(ReferenceId id);
  /// Null if the object is gone.
  HeldObject* begin_use(const Service& named);
  /// Ends the uses, and whatever else `lineage` holds.
  void finish(std::span<HeldObject* const> used, const Lineage& lineage, LaneDisposals* lane);

  // Making.

  /// Takes a place in the caller's quota, which `finish` gives back. Throws `Error` if it is full,
  /// or if `chosen` is in use.
  const ObjectAccount& reserve(const Caller* caller, std::string_view peer,
                               const std::optional<ReferenceId>& chosen);
  /// Throws `Error` if the quota is full, but for one reserved place.
  void check_room(const ObjectAccount& account) const;
  KeptArguments* keep(std::vector<HeldObject*> arguments);
  void add(ReferenceId id, SentObject& sent, const Lineage& lineage);

  // Releasing. A reference that is unknown, or another caller's, is left alone.

  void release(std::span<const std::string_view> references, const Caller* caller,
               LaneDisposals& lane);
  void release_undelivered(std::span<const ReferenceId> ids);
  void release_all(PipeObjects& pipe);
  /// Returns false if the reference is gone.
  bool renew(std::string_view reference, const Caller* caller);
  /// Releases those whose lease has run out. Returns when to ask again, if any are left.
  std::optional<Clock::time_point> expire();
  /// With no call left: releases everything, and waits for the destructors. Returns false if some
  /// are left at `end`.
  bool close(Clock::time_point end);

  // For `LaneDisposals`, which gives back each of its objects in one of these ways.

  /// Now. They share a turn, which this thread has.
  void destroy_from_lane(ObjectList<ByHolder>& objects, std::size_t count);
  void dispose_from_lane(ObjectList<ByHolder>& objects);

  /// At most one task in a turn's queue is there to destroy objects.
  bool has_queued_disposal(TurnQueue* turn) const;
  ObjectCounts counts() const;

 private:
  class Change;
  class Disposal;

  struct ById {
    using is_transparent = void;  // NOLINT(readability-identifier-naming)
    static ReferenceId id_of(ReferenceId id) { return id; }
    static ReferenceId id_of(const HeldObject* held) { return held->id; }
    std::size_t operator()(const auto& key) const { return id_of(key).hash(); }
    bool operator()(const auto& a, const auto& b) const { return id_of(a) == id_of(b); }
  };
  struct InOrder {
    bool operator()(const ObjectAccount& a, const ObjectAccount& b) const;
    bool operator()(const ObjectGrant& a, const ObjectGrant& b) const;
  };

  /// With their turn; and then whatever in that turn was held only by them.
  void destroy(ObjectList<ByHolder>& objects, bool on_lane);

  // Under the mutex.
  HeldObject* find(ReferenceId id) const;
  HeldObject* find(std::string_view reference, const Caller* caller) const;
  void touch(HeldObject& held, Clock::time_point now);
  std::uint32_t tick_of(Clock::time_point time) const;
  void refund(const ObjectAccount& account);
  [[noreturn]] void refuse_for_quota() const;

  const std::size_t most_per_caller_;
  const Clock::duration lease_;
  const Clock::time_point began_ = Clock::now();
  const std::shared_ptr<Workers> workers_;

  mutable std::mutex mutex_;
  boost::unordered_flat_set<HeldObject*, ById, ById> references_;
  /// Least lately used first. One that has run out, and lives on for its children, is left out.
  ObjectList<ByHolder> leased_;
  std::size_t leased_count_ = 0;
  std::map<const Service*, NamedMaker*> named_makers_;
  std::set<ObjectAccount, InOrder> accounts_;
  std::set<ObjectGrant, InOrder> grants_;
  decltype(ObjectCounts::releases) releases_{};
  /// The tasks that destroy objects, queued or running, by their turns.
  std::multiset<std::shared_ptr<TurnQueue>> disposals_;
  std::map<TurnQueue*, Disposal*> queued_disposals_;
  /// Objects for which no task could be allocated.
  ObjectList<ByHolder> undisposed_;
  /// How many objects the lanes' `LaneDisposals` have.
  std::atomic<std::size_t> with_lanes_ = 0;
  std::condition_variable disposed_;
  bool closed_ = false;
};

}  // namespace byname::detail
