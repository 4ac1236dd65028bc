#pragma once

#include <boost/intrusive/list.hpp>
#include <byname/call/budget/ledger.hpp>
#include <byname/call/known_callers.hpp>
#include <byname/call/objects/lane_disposals.hpp>
#include <byname/call/pipeline.hpp>
#include <byname/net/loop.hpp>

namespace byname::detail {

class Router;

/// Destroying a member takes it out of its list.
using LaneListHook =
    boost::intrusive::list_base_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>>;

/// Work under way for a known caller, who may yet lose the right to it.
class Revocable : public LaneListHook {
 public:
  /// The authenticator's generation has changed.
  virtual void check_access() = 0;

 protected:
  ~Revocable() = default;
};

/// Something that a lane must outlive, such as a connection.
class Guest : public LaneListHook {
 public:
  /// Finish what is in hand, and take nothing new.
  virtual void on_drain() {}
  /// Go now, if that is possible.
  virtual void on_close() {}
  virtual void on_credentials_changed() {}

 protected:
  ~Guest() = default;
};

/// A lane's calls on their way to threads and back. `Placement` keeps it.
struct RunQueue {
  /// In order, until the round decides where each runs.
  TaskList ready;
  /// They go together at the end of the round.
  TaskList for_workers;
  /// Calls that another thread is to finish, and whether more news of them is likely soon.
  std::size_t away = 0;
  bool expects_more = false;
};

/// One I/O thread's part of the pipeline: its loop, kept handles and counters. Only that thread may
/// use it or its calls, except where a function says otherwise.
class Lane final : private Loop::Tenant, private Timer {
 public:
  /// Its loop has yet to be started.
  explicit Lane(Pipeline& pipeline, Loop::Habits habits = {});
  /// Closes its guests, and waits until they have gone and no method runs for it.
  ~Lane();

  Pipeline& pipeline() const { return pipeline_; }
  const Options& options() const { return pipeline_.options(); }
  Loop& loop() { return loop_; }
  LaneStats& stats() const { return stats_; }
  Router& router() const { return *router_; }
  Ledger& ledger() { return ledger_; }
  RunQueue& run_queue() { return run_queue_; }
  LaneDisposals& disposals() { return disposals_; }
  KnownCallers& known_callers() { return known_callers_; }

  Clock::time_point now() const { return loop_.now(); }
  /// `count` units from `now()`, but no more than a century, so that the sum cannot overflow.
  Clock::time_point deadline_after(std::uint64_t count, Clock::duration unit) const {
    const auto most = static_cast<std::uint64_t>(std::chrono::years(100) / unit);
    return now() + unit * static_cast<std::int64_t>(std::min(count, most));
  }

  void admit(Guest& guest);
  void watch(Revocable& work) { revocable_.push_back(work); }
  /// Call it after giving out a leased object. This lane then expires any that run out.
  void watch_leases();
  void count_call_opened() { ++calls_opened_; }

  // From any thread.

  /// Tells each guest, and any that comes later.
  void drain();
  void close_guests();
  /// Ends the work of callers who have lost their access.
  void check_credentials();
  /// RESOURCE_EXHAUSTED, and counted, if a message of this size is over the limit.
  Status check_message_size(std::size_t size) const;
  /// The refusal of a call whose connection is `Share::overloaded`, which this counts.
  Status refuse_for_memory() const;

 private:
  template <class T>
  using List = boost::intrusive::list<T, boost::intrusive::constant_time_size<false>>;

  struct LeaseTimer final : Timer {
    explicit LeaseTimer(Lane& of) : lane(of) {}
    void expire() override;
    Lane& lane;
  };

  bool run_ready() override;
  Rest settle() override;
  bool idle() const override {
    return guests_.empty() && stats_.calls_in_flight.get() == 0 && disposals_.idle();
  }
  std::uint64_t work_count() const override { return calls_opened_; }
  /// It only makes a round happen.
  void expire() override {}

  Pipeline& pipeline_;
  LaneStats& stats_;
  const std::unique_ptr<Router> router_;
  Loop loop_;
  Ledger ledger_;
  RunQueue run_queue_;
  LaneDisposals disposals_{*this};
  LeaseTimer lease_timer_{*this};
  KnownCallers known_callers_;
  List<Revocable> revocable_;
  List<Guest> guests_;
  std::uint64_t calls_opened_ = 0;
  bool draining_ = false;
  bool closing_ = false;
};

/// So many lanes, with their loops running.
std::vector<std::unique_ptr<Lane>> start_lanes(Pipeline& pipeline, std::size_t count);

}  // namespace byname::detail
