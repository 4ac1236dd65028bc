#pragma once

#include <byname/call/budget/reply_lines.hpp>
#include <byname/call/budget/reply_size.hpp>
#include <byname/call/thread_scopes.hpp>
#include <byname/execution/turn_queue.hpp>
#include <byname/memory/pool.hpp>
#include <byname/net/inbox.hpp>

namespace boost::asio {
class io_context;
}

namespace byname::detail {

/// Where the pieces of one coroutine call run: one at a time, each with the turn. A concurrent
/// method has a turn of its own for this.
struct Strand {
  std::shared_ptr<TurnQueue> turn;
  std::shared_ptr<Workers> workers;
  /// For a nonblocking method, whose steps run on this lane when the turn is free.
  std::shared_ptr<Inbox> lane;
  boost::asio::io_context* context = nullptr;
  /// Unless this is null, a step waits until there is room for the reply that it may make.
  std::shared_ptr<Share> share;
  std::shared_ptr<const ReplySize> reply_size;
  bool built_in = false;
  /// Set, with `std::atomic_ref`, once the call will make no more replies.
  mutable bool over = false;
  /// Each step runs within them. They are set before the first.
  mutable std::shared_ptr<const ThreadScopes> thread_scopes = nullptr;

  /// Marks this thread as running the strand, for its own lifetime.
  class Entered {
   public:
    explicit Entered(const Strand& strand);
    ~Entered();

   private:
    const Strand* outer_;
  };
  bool runs_here() const;
};

/// One piece of a coroutine, from a resumption to its next `co_await`. It deletes itself.
class Step : public Replier, public Pooled {
 public:
  explicit Step(std::shared_ptr<const Strand> strand) : strand_(std::move(strand)) {}
  virtual ~Step() = default;

  /// From any thread.
  void post();

 protected:
  virtual void resume() = 0;

 private:
  void run() override;
  Need need() const override;
  TurnQueue* turn() const override { return strand_->turn.get(); }
  void run_with(Reservation& room) override;

  std::shared_ptr<const Strand> strand_;
  bool has_turn_ = false;
};

/// Where one coroutine waits for a condition that any thread may bring about; see `wait_until`.
class Signal {
 public:
  /// Call this after changing the condition.
  void raise() {
    if (Step* step = take()) step->post();
  }
  Step* take() { return waiter_.exchange(nullptr); }
  void park(Step& step) { waiter_.exchange(&step); }

 private:
  std::atomic<Step*> waiter_ = nullptr;
};

}  // namespace byname::detail
