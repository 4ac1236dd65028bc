#include <byname/call/budget/reply_lines.hpp>
#include <byname/call/budget/share.hpp>
#include <byname/execution/turn_queue.hpp>
#include <byname/net/inbox.hpp>

namespace byname::detail {
namespace {

/// Every worker could make a smaller reply at once to no harm, so those skip the mutex.
constexpr std::size_t least_reserved = std::size_t{64} << 10U;

void post_to(TurnQueue* turn, Task& task) {
  turn != nullptr ? turn->enqueue(task) : task.workers->submit(task);
}

}  // namespace

/// As a task it stands in for its first member, in the queue of that member's turn. It is never
/// empty, and only it changes its front while it is awake.
class ReplyLines::Line final : public Task {
 public:
  Line(Share& owner, const void* key) : share(owner.shared_from_this()), order(key) {}

  Replier& front() const { return static_cast<Replier&>(*waiting.front()); }
  /// Returns the turn to post it to.
  TurnQueue* aim() {
    workers = front().workers;
    return front().turn();
  }
  void run() override { std::shared_ptr(share)->lines.run_next(*this); }

  const std::shared_ptr<Share> share;
  const void* const order;
  TaskList waiting;
};

void ReplyLines::Woken::post() {
  for (const auto& [task, turn] : tasks_) post_to(turn, *task);
}

bool ReplyLines::has_room(Replier::Need need, Clock::time_point now) const {
  return need.over || need.bytes == 0 || share_.reply_room(now) > 0;
}

bool ReplyLines::admit(Replier& work, Replier::Need need, const void* order, Reservation& room) {
  if (need.over || (empty() && need.bytes < least_reserved && has_room(need))) return true;

  const Clock::time_point now = Clock::now();
  std::unique_lock lock(share_.budget->mutex);
  if (const auto found = lines_.find(order); found != lines_.end()) {
    work.step_aside();
    found->second->waiting.push_back(work);
    return false;
  }
  Reservation::lapse_old(*share_.budget, now);
  if (has_room(need, now)) {
    room.take(share_, need.bytes, now);
    return true;
  }
  work.step_aside();
  Line* line = lines_[order] = new Line(share_, order);
  count_ = lines_.size();
  line->waiting.push_back(work);
  put_to_sleep(*line, false, lock);
  return false;
}

void ReplyLines::put_to_sleep(Line& line, bool first, std::unique_lock<std::mutex>& lock) {
  asleep_.insert(first ? asleep_.begin() : asleep_.end(), &line);
  if (std::exchange(watched_, true)) return;
  const std::shared_ptr<Inbox> lane = share_.ledger.watch_lines(line.share);
  lock.unlock();
  lane->nudge();
}

void ReplyLines::run_next(Line& line) {
  Reservation room;
  const Clock::time_point now = Clock::now();
  std::unique_lock lock(share_.budget->mutex);
  Replier& work = line.front();
  const Replier::Need need = work.need();
  if (!has_room(need, now)) return put_to_sleep(line, true, lock);
  if (!need.over) room.take(share_, need.bytes, now);
  line.waiting.pop();
  const bool has_more = !line.waiting.empty();
  TurnQueue* turn = has_more ? line.aim() : nullptr;
  if (!has_more) remove(line);
  lock.unlock();
  // Work with no turn goes on side by side. Any other is behind `work`, which has the turn.
  if (has_more) post_to(turn, line);
  work.run_with(room);
}

void ReplyLines::remove(Line& line) {
  lines_.erase(line.order);
  count_ = lines_.size();
  delete &line;
}

bool ReplyLines::wake(Clock::time_point now, bool sweeps, Woken& woken) {
  if (sweeps) sweep(woken);
  // Waking more lines than will fit would only send them back to sleep.
  std::int64_t room = share_.reply_room();
  while (!asleep_.empty()) {
    Line& line = *asleep_.front();
    const Replier::Need need = line.front().need();
    if (!has_room(need, now) || (need.bytes > 0 && !need.over && room <= 0)) break;
    room -= 2 * static_cast<std::int64_t>(need.bytes);
    woken.tasks_.emplace_back(&line, line.aim());
    asleep_.pop_front();
  }
  watched_ = !asleep_.empty();
  return watched_;
}

void ReplyLines::sweep(Woken& woken) {
  std::erase_if(asleep_, [&](Line* line) {
    TaskList over;
    over.take_if(line->waiting,
                 [](const Task& work) { return static_cast<const Replier&>(work).need().over; });
    while (Task* work = over.pop())
      woken.tasks_.emplace_back(work, static_cast<Replier*>(work)->turn());
    if (line->waiting.empty()) {
      remove(*line);
      return true;
    }
    if (line->front().need().bytes > 0) return false;
    woken.tasks_.emplace_back(line, line->aim());
    return true;
  });
}

}  // namespace byname::detail
