#include <byname/dispatch/turn_queue.hpp>
#include <stdexcept>

namespace byname {

using detail::TurnQueue;

Turn::Turn() : queue_(std::make_shared<TurnQueue>()) {}

Turn Turn::pinned() {
  return Turn(std::make_shared<TurnQueue>(std::make_unique<detail::Workers>(1, 1)));
}

Turn Turn::on(Executor executor) {
  if (!executor) throw std::invalid_argument("Turn::on needs an executor");
  return Turn(std::make_shared<TurnQueue>(std::move(executor)));
}

void Turn::lock() const { queue_->lock(); }

bool Turn::try_lock() const { return queue_->try_lock(); }

void Turn::unlock() const { queue_->unlock(); }

void Turn::run(FunctionRef<void()> work) const { queue_->run_with_turn(work); }

}  // namespace byname
