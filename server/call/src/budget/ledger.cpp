#include <byname/call/budget/ledger.hpp>
#include <byname/call/budget/share.hpp>

namespace byname::detail {

void Ledger::report() {
  for (std::size_t kind = 0; kind < held_kinds; ++kind) {
    const std::int64_t bytes = std::exchange(unreported_[kind], 0);
    if (bytes == 0) continue;
    budget_->add(static_cast<Holding>(kind), bytes);
    metric_.add(bytes);
  }
}

bool Ledger::go_or_wait(Waiter& waiter, Key key) {
  const auto found = by_key_.find(key);
  Queue* queue = found == by_key_.end() ? nullptr : found->second;
  if ((queue == nullptr || queue->waiters.empty()) && waiter.try_go()) return true;
  if (queue == nullptr) {
    queue = &queues_.emplace_back(Queue{key, {}});
    by_key_.emplace(key, queue);
  }
  queue->waiters.push_back(waiter);
  return false;
}

void Ledger::watch(Arrival& arrival) {
  arrival.due = Clock::now() + std::chrono::seconds(1);
  arrivals_.push_back(arrival);
}

void Ledger::settle(Clock::time_point now) {
  while (!arrivals_.empty() && arrivals_.front().due <= now) {
    Arrival& late = arrivals_.front();
    arrivals_.pop_front();
    if (!late.lapse()) watch(late);
  }
  // Many queues are looked through only once a poll, or every round would pay for them all.
  constexpr std::size_t few_queues = 64;
  if (!queues_.empty() && (queues_.size() <= few_queues || now >= next_poll_)) {
    next_poll_ = now + poll_interval;
    serve_queues();
  }
  report();
  if (has_lines_.load()) wake_lines(now);
}

void Ledger::serve_queues() {
  std::list<Queue> served;
  for (auto next = queues_.begin(); next != queues_.end();) {
    const auto queue = next++;
    bool moved = false;
    while (!queue->waiters.empty()) {
      // One that goes may be destroyed as it does.
      Waiter& waiter = queue->waiters.front();
      queue->waiters.pop_front();
      if (!waiter.try_go()) {
        queue->waiters.push_front(waiter);
        break;
      }
      moved = true;
    }
    if (queue->waiters.empty()) {
      by_key_.erase(queue->key);
      queues_.erase(queue);
    } else if (moved) {
      served.splice(served.end(), queues_, queue);
    }
  }
  queues_.splice(queues_.end(), served);
}

std::shared_ptr<Inbox> Ledger::watch_lines(std::shared_ptr<Share> share) {
  with_lines_.push_back(std::move(share));
  has_lines_ = true;
  return inbox_;
}

void Ledger::wake_lines(Clock::time_point now) {
  constexpr std::chrono::milliseconds sweep_interval(100);
  const bool sweeps = now >= next_sweep_;
  if (sweeps) next_sweep_ = now + sweep_interval;
  ReplyLines::Woken woken;
  {
    const std::lock_guard lock(budget_->mutex);
    Reservation::lapse_old(*budget_, now);
    std::erase_if(with_lines_, [&](const std::shared_ptr<Share>& share) {
      return !share->lines.wake(now, sweeps, woken);
    });
    // The next round begins with another connection.
    if (!with_lines_.empty())
      with_lines_.splice(with_lines_.end(), with_lines_, with_lines_.begin());
    has_lines_ = !with_lines_.empty();
  }
  woken.post();
}

}  // namespace byname::detail
