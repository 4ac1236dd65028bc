#include <byname/execution/turn_queue.hpp>
#include <stdexcept>
#include <vector>

namespace byname {

using detail::TurnQueue;

namespace {

struct LoopTurns {
  std::mutex mutex;
  std::vector<std::weak_ptr<TurnQueue>> all;
};

LoopTurns& loop_turns() {
  static auto& instance = *new LoopTurns();
  return instance;
}

void note_loop_turn(const std::shared_ptr<TurnQueue>& queue) {
  const std::lock_guard lock(loop_turns().mutex);
  auto& all = loop_turns().all;
  if (all.size() == all.capacity()) {
    std::erase_if(all, [](const auto& turn) { return turn.expired(); });
    all.reserve(2 * all.size());
  }
  all.push_back(queue);
}

}  // namespace

void detail::run_tasks_left_on_loops(FunctionRef<bool(const Task&)> chosen) {
  std::unique_lock lock(loop_turns().mutex);
  const auto all = loop_turns().all;
  lock.unlock();
  for (const auto& turn : all) {
    if (const auto queue = turn.lock()) queue->run_here(chosen);
  }
}

const std::shared_ptr<TurnQueue>& detail::queue_of(const Turn& turn) { return turn.queue_; }

Turn::Turn() : queue_(std::make_shared<TurnQueue>()) {}

Turn Turn::pinned() {
  return Turn(std::make_shared<TurnQueue>(std::make_unique<detail::Workers>(1, 1)));
}

Turn Turn::on(Executor executor) {
  if (!executor) throw std::invalid_argument("Turn::on needs an executor");
  auto queue = std::make_shared<TurnQueue>(std::move(executor));
  note_loop_turn(queue);
  return Turn(std::move(queue));
}

void Turn::lock() const { queue_->lock(); }

bool Turn::try_lock() const { return queue_->try_lock(); }

void Turn::unlock() const { queue_->unlock(); }

void Turn::run(FunctionRef<void()> work) const { queue_->run_with_turn(work); }

}  // namespace byname
