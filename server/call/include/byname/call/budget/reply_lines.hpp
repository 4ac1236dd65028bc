#pragma once

#include <byname/call/budget/budget.hpp>
#include <byname/execution/task.hpp>
#include <list>
#include <map>
#include <memory>

namespace byname::detail {

class Share;
class TurnQueue;

/// Work that may make a reply: a call that is about to start, or a step of a coroutine.
class Replier : public Task {
 public:
  struct Need {
    /// What the reply is expected to take; 0 if it is small.
    std::size_t bytes = 0;
    /// It will make no reply, and waits for nothing.
    bool over = false;
  };

  virtual Need need() const = 0;
  /// The turn that it runs with, if any.
  virtual TurnQueue* turn() const = 0;
  /// It is about to wait for room. The budget's mutex is held.
  virtual void step_aside() {}
  /// Runs it after it has waited, with its turn.
  virtual void run_with(Reservation& room) = 0;

 protected:
  ~Replier() = default;
};

/// A connection's work that has had its chance to run, and found no room for its reply. It steps
/// out of the way of other connections and waits here, in a line for each order that must be kept.
class ReplyLines {
  class Line;

 public:
  /// What `wake` found, to be posted once the mutex is free.
  class Woken {
   public:
    void post();

   private:
    friend ReplyLines;
    std::vector<std::pair<Task*, TurnQueue*>> tasks_;
  };

  explicit ReplyLines(Share& share) : share_(share) {}

  /// From the thread that is about to run `work`, with its turn. Returns false if it has to wait:
  /// `run_with` is then called later, perhaps at once on another thread, and after that of any
  /// earlier work with the same `order`.
  bool admit(Replier& work, Replier::Need need, const void* order, Reservation& room);
  bool empty() const { return count_.load(std::memory_order_relaxed) == 0; }

  /// For the lane, with the budget's mutex: wakes the lines that there is room for. A sweep also
  /// finds what is behind those that stay. Returns whether any line still sleeps.
  bool wake(Clock::time_point now, bool sweeps, Woken& woken);

 private:
  bool has_room(Replier::Need need, Clock::time_point now = {}) const;
  void sweep(Woken& woken);
  void put_to_sleep(Line& line, bool first, std::unique_lock<std::mutex>& lock);
  void run_next(Line& line);
  void remove(Line& line);

  Share& share_;
  std::map<const void*, Line*> lines_;
  std::atomic<std::size_t> count_ = 0;
  /// The lines that are not on their way to a thread, oldest first.
  std::list<Line*> asleep_;
  bool watched_ = false;
};

}  // namespace byname::detail
