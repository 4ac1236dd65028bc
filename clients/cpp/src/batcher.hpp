#pragma once

#include <condition_variable>
#include <list>
#include <map>
#include <mutex>

#include "batch_pipe.hpp"

namespace byname::detail::remote {

/// The client's thread. It gathers the calls that are in flight together into batches, keeps a
/// pipe open for them, and ends each call: by its reply, its deadline or its cancellation.
class Batcher {
 public:
  explicit Batcher(std::shared_ptr<const RetryingConnection> connection);

  /// The thread's body. It returns after `stop`, once every call has ended.
  void run();
  /// Whether the calling thread is inside some batcher's `run`.
  static bool on_own_thread();

  // Any thread may call these.
  void submit(std::shared_ptr<PendingCall> call);
  void cancel(std::shared_ptr<PendingCall> call);
  void stop();
  /// While a callback keeps the batcher's thread, shows the server that this end is still alive.
  void stand_in();
  /// Whether a new call would have others to travel with.
  bool busy() const {
    return unfinished_.load(std::memory_order_relaxed) > 0 ||
           returning_.load(std::memory_order_relaxed) > 1;
  }

 private:
  /// What other threads leave for this one.
  struct Inbox {
    std::vector<std::shared_ptr<PendingCall>> calls;
    std::vector<std::shared_ptr<PendingCall>> cancelled;
    bool stop = false;
  };

  void wake(std::unique_lock<std::mutex> lock);
  bool take_inbox();
  void expire(Deadline now);
  void send(Deadline now);
  bool has_open_pipe() const { return !pipes_.empty() && pipes_.back().open(); }
  EventQueue::Event wait(Deadline now);
  EventQueue::Event next_event(Deadline until);
  std::list<BatchPipe>::iterator pipe_of(const EventQueue::Event& event);
  void handle(const EventQueue::Event& event);
  void gather();
  void answer(const std::shared_ptr<PendingCall>& call, const v1::CallReply& reply);
  void retry_or_fail(const std::shared_ptr<PendingCall>& call, AttemptOutcome outcome);
  void finish(const std::shared_ptr<PendingCall>& call, Status status);
  void shut_down();

  const std::shared_ptr<const RetryingConnection> connection_;
  const std::unique_ptr<EventQueue> events_;
  std::atomic<std::size_t> unfinished_ = 0;

  std::mutex mutex_;
  Inbox inbox_;
  bool asleep_ = false;
  /// Blocking callers that were just given their replies, and have yet to call again.
  std::atomic<int> returning_ = 0;
  std::condition_variable all_returned_;

  /// Guards all below. The batcher's thread holds it, except during a callback.
  std::mutex driving_;
  /// Events that came to `stand_in`, and that it left for the batcher's thread.
  std::deque<EventQueue::Event> put_off_;
  Inbox taken_;
  bool woke_caller_ = false;
  int gatherings_to_skip_ = 0;
  std::uint64_t last_tag_ = 0;
  CallQueue waiting_;
  /// Calls to send again. They go first, and nothing goes before `resume_`.
  std::vector<std::shared_ptr<PendingCall>> refused_;
  Deadline resume_;
  std::map<std::pair<Deadline, std::uint64_t>, std::shared_ptr<PendingCall>> deadlines_;
  /// Only the last can be open.
  std::list<BatchPipe> pipes_;
  Deadline last_busy_;
  Deadline next_watch_ = no_deadline;
};

}  // namespace byname::detail::remote
