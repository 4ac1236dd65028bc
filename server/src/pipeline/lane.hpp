#pragma once

#include <boost/intrusive/list.hpp>
#include <boost/intrusive/set.hpp>

#include "budget/ledger.hpp"
#include "pipeline/inbox.hpp"
#include "pipeline/pipeline.hpp"

namespace boost::asio {
class io_context;
}

namespace byname::detail {

class Lane;
class Relief;
class Router;

/// What runs a lane: an I/O thread's loop, or another server's callbacks.
class LaneDriver {
 public:
  /// From any thread: see that `Lane::run_round` is called soon.
  virtual void wake() = 0;
  /// From the lane: and that it is called at `time`. This replaces the last such request.
  virtual void wake_at(Clock::time_point time) = 0;
  /// Where coroutine methods' timers and sockets live.
  virtual boost::asio::io_context& context() = 0;
  /// What carries the lane on if a method blocks its thread. With none, it is lent to no method.
  virtual Relief* relief() { return nullptr; }

 protected:
  ~LaneDriver() = default;
};

/// Something that a lane calls back at a set time. Destroying it cancels that.
class Timer : public boost::intrusive::set_base_hook<
                  boost::intrusive::link_mode<boost::intrusive::auto_unlink>> {
 public:
  virtual void expire() = 0;
  bool operator<(const Timer& other) const { return due_ < other.due_; }

 protected:
  ~Timer() = default;

 private:
  friend class Lane;
  Clock::time_point due_;
};

/// Work under way for a known caller, who may yet lose the right to it.
class Revocable : public boost::intrusive::list_base_hook<
                      boost::intrusive::link_mode<boost::intrusive::auto_unlink>> {
 public:
  /// The authenticator's generation has changed.
  virtual void check_access() = 0;

 protected:
  ~Revocable() = default;
};

/// The refusal of a message over `--max-message-bytes`.
Status message_too_large(const Options& options);

/// The part of the pipeline that one I/O thread owns: its kept handles, timers and counters. Only
/// one thread at a time may use a lane or its calls, but for `post`. It must outlive its calls.
class Lane {
 public:
  Lane(Pipeline& pipeline, LaneDriver& driver);
  ~Lane();

  Pipeline& pipeline() const { return pipeline_; }
  const Options& options() const { return pipeline_.options(); }
  LaneStats& stats() const { return stats_; }
  LaneDriver& driver() const { return driver_; }
  Router& router() const { return *router_; }
  const std::shared_ptr<Inbox>& inbox() const { return inbox_; }
  Ledger& ledger() { return ledger_; }

  std::uint64_t calls_opened() const { return calls_opened_; }

  /// The time of the last `tick`. Transports tick once for each read.
  Clock::time_point now() const { return now_; }
  Clock::time_point tick() { return now_ = Clock::now(); }

  /// `count` units from `now()`, but no more than a century, so that the sum cannot overflow.
  Clock::time_point deadline_after(std::uint64_t count, Clock::duration unit) const {
    const auto most = static_cast<std::uint64_t>(std::chrono::years(100) / unit);
    return now_ + unit * static_cast<std::int64_t>(std::min(count, most));
  }

  /// Settles `origin.caller`, and returns the refusal if there is one.
  const Status& identify(Origin& origin);
  /// RESOURCE_EXHAUSTED, and counted, if a message of this size is over the limit.
  Status check_message_size(std::size_t size);
  /// The refusal of a call whose connection is `Share::overloaded`, which this counts.
  Status refuse_for_memory();

  /// From any thread: runs `task` on the lane.
  void post(Task& task) { inbox_->post(task); }
  /// Runs `task` at the end of this round, which is how replies come to share a write.
  void defer(Task& task) { deferred_.push_back(task); }
  void set_timer(Timer& timer, Clock::time_point due);

  /// Runs what was posted, due or deferred, and hands new calls to the workers together. The driver
  /// calls it after feeding the lane and after each rest; it returns how the driver may then wait.
  Rest run_round();

 private:
  friend class Call;
  void run_timers();
  /// The relief, if the lane can spare its thread for a quick method now.
  Relief* relief_for_lending();
  void check_revocations();

  Pipeline& pipeline_;
  LaneDriver& driver_;
  LaneStats& stats_;
  std::unique_ptr<Router> router_;
  std::shared_ptr<Inbox> inbox_;
  Ledger ledger_;
  Clock::time_point now_ = Clock::now();
  Clock::time_point wake_time_ = Clock::time_point::max();
  boost::intrusive::multiset<Timer, boost::intrusive::constant_time_size<false>> timers_;
  boost::intrusive::list<Revocable, boost::intrusive::constant_time_size<false>> revocable_;
  std::uint64_t checked_generation_ = 0;
  TaskList deferred_;
  /// Calls that are ready to run, in order, until the round decides where.
  TaskList ready_;
  TaskList for_workers_;
  Clock::time_point round_began_;
  std::uint64_t calls_opened_ = 0;
  /// Threads that this lane has left behind in methods that blocked.
  std::size_t threads_left_behind_ = 0;
  /// Calls that another thread is to finish, and whether more news of them is likely soon.
  std::size_t calls_away_ = 0;
  bool expects_more_ = false;
};

}  // namespace byname::detail
