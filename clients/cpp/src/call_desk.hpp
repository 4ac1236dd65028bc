#pragma once

#include <byname/client/detail/byte_channel.hpp>
#include <condition_variable>
#include <list>
#include <mutex>

#include "pipe_callbacks.hpp"

namespace byname::detail::remote {

class Batcher;

/// What one thread has to run, in order. The desk's mutex guards it.
struct Mailbox {
  /// A call to publish, or else a callback to run.
  struct Entry {
    std::shared_ptr<PendingCall> call;
    std::unique_ptr<CallbackRun> callback;
  };

  std::list<Entry> entries;
  /// While something that keeps its order is running, only callbacks of groups after this one may.
  std::uint64_t floor = 0;
  /// No callback among the entries has a result, or a later group, beyond what these two say.
  std::size_t with_result = 0;
  std::uint64_t latest_group = 0;
  /// Whether there may be something new for its thread.
  std::atomic<bool> news = false;
  /// Whether its thread is waiting for a call while another drives.
  bool asleep = false;
  std::condition_variable changed;
};

/// Where threads meet the batcher. One thread at a time drives that, and runs none of the program's
/// callbacks meanwhile.
///
/// The client's thread drives, unless the latest call was attended. Then a thread that waits for a
/// call drives for itself, and the client's thread steps in only for work that nobody waits for.
class CallDesk {
 public:
  struct Cancellation {
    std::shared_ptr<PendingCall> call;
    Status cause;
  };
  struct Release {
    std::shared_ptr<PipeLink> link;
    std::string reference;
  };
  /// What other threads leave for the batcher.
  struct Inbox {
    bool empty() const;
    void clear();

    std::vector<std::shared_ptr<PendingCall>> calls;
    std::vector<Cancellation> cancelled;
    /// Calls whose streams have something to send, or a read or write to end.
    std::vector<std::shared_ptr<PendingCall>> streams;
    std::vector<Release> releases;
    std::vector<CallbackAnswer> answers;
  };

  CallDesk(Batcher& batcher, EventQueue& events) : batcher_(batcher), events_(events) {}

  /// The body of the client's thread. It returns after `stop`, once every call has ended.
  void run();
  /// Does whatever is due, if no thread is driving.
  void stand_in();

  // Any thread may call these.

  /// Whether this thread is directly inside any future's `then`, or still inside this client's.
  bool in_then() const;
  /// Whether this thread is inside a callback from this client's server.
  bool in_callback() const;
  /// Notes on a call which thread or callback is making it.
  void note_maker(PendingCall& call) const;
  /// Starts a group for a call that has callbacks.
  static std::shared_ptr<CallbackGroup> make_group();

  /// If `may_linger`, the call waits a moment for its caller to send it with others.
  void submit(std::shared_ptr<PendingCall> call, bool may_linger);
  /// Waits for the call, which it first submits if that is blocking. Meanwhile this thread drives
  /// if no other does, and runs the callbacks of the calls that it is blocked in.
  void attend(const std::shared_ptr<PendingCall>& call) noexcept;
  void cancel(std::shared_ptr<PendingCall> call, Status cause);
  void poke(std::shared_ptr<PendingCall> streaming);
  void release(Release release);
  void answer(CallbackAnswer answer);
  /// Lets nothing linger.
  void hurry();
  void stop();
  /// Whether a new call would have others to travel with.
  bool busy() const { return has_unsettled() || returning_.load(std::memory_order_relaxed) > 1; }
  bool has_unsettled() const { return unsettled_.load(std::memory_order_relaxed) > 0; }

  // The driver calls these.

  /// Swaps the inbox for `empty`.
  void take(Inbox& empty);
  /// The next event. It returns early if there is other work.
  EventQueue::Event next_event(Deadline until);
  /// Counts a call as settled, just before it is delivered.
  void settled(const PendingCall& call);
  /// Publishes the outcome: now, or after the callbacks that came before it.
  void deliver(const std::shared_ptr<PendingCall>& call);
  void deliver(CallbackRun callback);
  /// Destroys something of the program's once this thread has stopped driving.
  void discard(std::shared_ptr<const void> garbage) { garbage_.push_back(std::move(garbage)); }

 private:
  using Lock = std::unique_lock<std::mutex>;
  struct Scope;

  /// The innermost run of the program's code on this thread, for this desk.
  const Scope* scope() const;
  /// The mailbox that this came from; null if there is none.
  Mailbox* mailbox_in_use() const;
  void add_call(std::shared_ptr<PendingCall> call);
  /// Sees to it that the inbox is taken: at once, or within a moment.
  void summon(Lock& lock, bool at_once);
  void want_soon();
  void alert(Mailbox& box);
  void tell_waiter(const PendingCall& call);
  void nap(Lock& lock);
  void drive(Lock& lock, Mailbox& box, FunctionRef<void()> work);
  void leave(bool callers_drive, bool listening, bool may_stay);
  void gather();
  /// Runs the first entry that may run now, if any. `awaited` is null unless inside `attend`.
  bool run_next(Lock& lock, Mailbox& box, const PendingCall* awaited);
  void run_entry(Mailbox::Entry entry, Mailbox& box);
  /// Gives back the credit of callbacks that cannot run until `call` has ended, since its own
  /// callbacks may be waiting for that credit.
  void repay_held_back(Mailbox& box, const std::shared_ptr<PendingCall>& call);
  /// From now on, the group's callbacks go to the client's thread.
  void hand_back(CallbackGroup& group, Mailbox& box);

  static thread_local const Scope* innermost_;

  Batcher& batcher_;
  EventQueue& events_;
  std::atomic<std::size_t> unsettled_ = 0;
  /// How many of the client's thread's entries, waiting or running, a reply must not pass.
  std::atomic<std::size_t> in_order_ = 0;

  std::mutex mutex_;
  Inbox inbox_;
  bool inbox_is_urgent_ = false;
  Mailbox own_;
  std::vector<const PendingCall*> attended_;
  Mailbox* driver_ = nullptr;
  bool driver_is_asleep_ = false;
  bool alerted_waiter_ = false;
  /// How often a thread has started to drive.
  std::uint64_t drives_ = 0;
  /// Whether the client's thread should drive as soon as it can, or after a moment with no driver.
  bool wanted_now_ = false;
  bool wanted_soon_ = false;
  bool dozing_ = false;
  bool own_is_busy_ = false;
  bool started_ = false;
  bool stopping_ = false;
  bool closed_ = false;
  /// Blocking callers that were just given their replies, and have yet to call again.
  std::atomic<int> returning_ = 0;
  std::condition_variable all_returned_;

  // These are the driver's.

  std::vector<std::shared_ptr<const void>> garbage_;
  /// Whether it is the client's thread, with no call of its own.
  bool drives_for_others_ = false;
  int gatherings_to_skip_ = 0;
};

}  // namespace byname::detail::remote
