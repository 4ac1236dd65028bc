#include <algorithm>
#include <byname/execution/turn_queue.hpp>
#include <condition_variable>
#include <deque>

namespace byname::detail {

/// Gathers turns for one task, and runs it. It holds no thread meanwhile, unless one of the turns
/// is bound to a thread: it then queues in that one, and waits there for the rest.
class TurnQueue::Gathering final : public Task {
 public:
  Gathering(std::shared_ptr<TurnQueue> whole, Task& task)
      : whole_(std::move(whole)),
        task_(task),
        bound_(whole_->several_.front()->runs_anywhere() ? nullptr
                                                         : whole_->several_.front().get()),
        missing_(whole_->several_.size() - (bound_ != nullptr ? 1 : 0)) {
    workers = task.workers;
    for (const auto& turn : whole_->several_) {
      if (turn.get() != bound_) tickets_.emplace_back(*this, *turn);
    }
  }

  void begin() {
    static std::mutex one_order;
    // This may be gone once the last ticket is in its queue.
    const std::shared_ptr<TurnQueue> whole = whole_;
    TurnQueue* const bound = bound_;
    std::vector<Ticket*> tickets;
    for (Ticket& ticket : tickets_) tickets.push_back(&ticket);
    const std::lock_guard lock(one_order);
    if (bound != nullptr) bound->enqueue(*this);
    for (Ticket* ticket : tickets) ticket->turn.take_for(*ticket);
  }

 private:
  struct Ticket final : Task {
    Ticket(Gathering& of, TurnQueue& in) : gathering(of), turn(in) {}
    void run() override { gathering.note_taken(); }
    Gathering& gathering;
    TurnQueue& turn;
  };

  void note_taken() {
    const std::lock_guard lock(mutex_);
    if (--missing_ > 0) return;
    if (bound_ == nullptr) workers->submit(*this);
    gathered_.notify_one();
  }

  bool abandoned() const override { return task_.abandoned(); }

  void run() override {
    const std::unique_ptr<Gathering> self(this);
    {
      std::unique_lock lock(mutex_);
      gathered_.wait(lock, [this] { return missing_ == 0; });
    }
    for (const Ticket& ticket : tickets_) {
      ticket.turn.holder_.store(this_thread(), std::memory_order_relaxed);
    }
    task_.run();
    // Through the mutex, which the thread that gave a turn to this one may still hold.
    for (const Ticket& ticket : tickets_) {
      ticket.turn.holder_.store(nullptr, std::memory_order_relaxed);
      ticket.turn.give_back_and_hand_on();
    }
  }

  const std::shared_ptr<TurnQueue> whole_;
  Task& task_;
  TurnQueue* const bound_;
  std::deque<Ticket> tickets_;
  std::mutex mutex_;
  std::condition_variable gathered_;
  std::size_t missing_;
};

std::shared_ptr<TurnQueue> TurnQueue::of_several(std::vector<std::shared_ptr<TurnQueue>> turns) {
  auto queue = std::make_shared<TurnQueue>();
  queue->several_ = std::move(turns);
  return queue;
}

void TurnQueue::enqueue_in_several(Task& task) {
  (new Gathering(shared_from_this(), task))->begin();
}

std::size_t TurnQueue::depth_of_several() const {
  std::size_t deepest = 0;
  for (const auto& turn : several_) deepest = std::max(deepest, turn->depth());
  return deepest;
}

bool TurnQueue::try_run_here(FunctionRef<void()> work) {
  const std::vector turns = several_.empty() ? std::vector{shared_from_this()} : several_;
  std::vector<std::unique_lock<TurnQueue>> locks;
  for (const auto& turn : turns) {
    if (!(turn->held_here() ? turn->try_lock() : turn->try_borrow())) return false;
    locks.emplace_back(*turn, std::adopt_lock);
  }
  work();
  return true;
}

}  // namespace byname::detail
