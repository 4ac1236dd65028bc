#include <algorithm>
#include <byname/execution/turn_queue.hpp>
#include <deque>
#include <ranges>

namespace byname::detail {

/// Gathers turns for one task, and runs it. It holds no thread meanwhile.
class TurnQueue::Gathering final : public Task {
 public:
  Gathering(std::shared_ptr<TurnQueue> whole, Task& task)
      : whole_(std::move(whole)), task_(task), missing_(whole_->several_.size()) {
    workers = task.workers;
    for (const auto& turn : whole_->several_) tickets_.emplace_back(*this, *turn);
  }

  void begin() {
    static std::mutex one_order;
    // This may be gone once the last ticket is in its queue.
    const std::shared_ptr<TurnQueue> whole = whole_;
    std::vector<Place*> places;
    for (Place& place : tickets_) places.push_back(&place);
    const std::lock_guard lock(one_order);
    for (Place* place : places) place->turn.take_for(*place);
  }

 private:
  struct Place final : Ticket {
    Place(Gathering& of, TurnQueue& in) : gathering(of), turn(in) {}
    void run() override {
      turn.parked_ = this;
      if (--gathering.missing_ == 0) gathering.workers->submit(gathering);
    }
    bool give_back() override {
      std::size_t missing = gathering.missing_;
      while (missing > 0 && !gathering.missing_.compare_exchange_weak(missing, missing + 1)) {
      }
      return missing > 0;
    }
    Gathering& gathering;
    TurnQueue& turn;
  };

  bool abandoned() const override { return task_.abandoned(); }

  void run() override {
    TurnQueue& first = tickets_.front().turn;
    if (!first.runs_anywhere() && !std::exchange(on_bound_thread_, true)) {
      return first.pass_on_to(*this);
    }
    const std::unique_ptr<Gathering> self(this);
    const auto held_by_ticket = tickets_ | std::views::drop(on_bound_thread_ ? 1 : 0);
    for (const Place& place : held_by_ticket) {
      place.turn.holder_.store(this_thread(), std::memory_order_relaxed);
    }
    task_.run();
    for (const Place& place : held_by_ticket) {
      place.turn.holder_.store(nullptr, std::memory_order_relaxed);
      place.turn.give_back_and_hand_on();
    }
  }

  const std::shared_ptr<TurnQueue> whole_;
  Task& task_;
  std::deque<Place> tickets_;
  std::atomic<std::size_t> missing_;
  bool on_bound_thread_ = false;
};

std::shared_ptr<TurnQueue> TurnQueue::of_several(std::vector<std::shared_ptr<TurnQueue>> turns) {
  auto queue = std::make_shared<TurnQueue>();
  queue->several_ = std::move(turns);
  return queue;
}

void TurnQueue::enqueue_in_several(Task& task) {
  (new Gathering(shared_from_this(), task))->begin();
}

void TurnQueue::take_for(Ticket& ticket) {
  std::unique_lock lock(mutex_);
  waiting_.push_back(ticket);
  publish_depth();
  if ((state_.fetch_or(wanted) & held) == 0) hand_on(lock, nullptr);
}

void TurnQueue::pass_on_to(Task& task) {
  const std::shared_ptr<TurnQueue> self = shared_from_this();
  std::unique_lock lock(mutex_);
  const std::shared_ptr<TurnQueue> real = real_;
  if (!real) {
    waiting_.push_front(task);
    publish_depth();
    state_ |= wanted;
  }
  parked_ = nullptr;
  state_ &= ~held;
  hand_on(lock, nullptr);
  if (real) real->enqueue(task);
}

std::size_t TurnQueue::depth_of_several() const {
  std::size_t deepest = 0;
  for (const auto& turn : several_) deepest = std::max(deepest, turn->depth());
  return deepest;
}

TurnQueue::Attempt TurnQueue::try_run_here(FunctionRef<void()> work) {
  const std::vector turns = several_.empty() ? std::vector{shared_from_this()} : several_;
  const auto is_out_of_reach = [](const auto& turn) {
    return !turn->held_here() && !turn->runs_anywhere();
  };
  if (std::ranges::any_of(turns, is_out_of_reach)) return Attempt::go_elsewhere;
  const bool holds_some = std::ranges::any_of(turns, &TurnQueue::held_here);
  std::vector<std::unique_lock<TurnQueue>> locks;
  for (const auto& turn : turns) {
    // What waits in its queue may be waiting for this thread's own turn.
    if (!(holds_some ? turn->try_lock_first() : turn->try_borrow())) {
      return holds_some ? Attempt::try_again : Attempt::go_elsewhere;
    }
    locks.emplace_back(*turn, std::adopt_lock);
  }
  work();
  return Attempt::ran;
}

}  // namespace byname::detail
