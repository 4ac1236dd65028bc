#include "host_lane.hpp"

#include <byname/execution/threads.hpp>
#include <byname/memory/thread_state.hpp>
#include <thread>

#include "net/reactor.hpp"

namespace byname::detail {
namespace {

/// The lane that this thread is about to run, and so need not wake.
thread_local const HostLane* lane_in_hand = nullptr;

/// A thread that has run this many rounds for others hands the lane to the background thread.
constexpr int rounds_per_visit = 64;

}  // namespace

HostLane::HostLane(Pipeline& pipeline)
    : lane_(pipeline, *this), background_(std::make_unique<Reactor>()) {
  const auto ended = std::make_shared<std::promise<void>>();
  background_ended_ = ended->get_future();
  start_thread("byname-host", [this, ended] {
    background_->context.run();
    ended->set_value_at_thread_exit();
  });
}

HostLane::~HostLane() {
  while (!idle_ || delivering_ > 0 || requests_ > 0) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  lane_.inbox()->close();
  background_->context.stop();
  background_ended_.wait();
}

void HostLane::deliver(Task& event) {
  ++delivering_;
  lane_in_hand = this;
  lane_.post(event);
  lane_in_hand = nullptr;
  drive();
  --delivering_;
}

void HostLane::drive() {
  if (requests_.fetch_add(1) > 0) return;
  const bool served_io = std::exchange(thread_state().serves_io, true);
  TaskList afterwards;
  after_leaving_ = &afterwards;
  for (int round = 1;; ++round) {
    const std::size_t served = requests_;
    Rest rest = lane_.run_round();
    // Nothing would end a nap, and grpc++ gathers writes by itself.
    if (rest == Rest::nap) rest = lane_.inbox()->begin_rest(Rest::sleep);
    idle_.store(guests_.empty() && lane_.stats().calls_in_flight.get() == 0,
                std::memory_order_release);
    if (round == rounds_per_visit) {
      requests_ = 0;
      wake();
      break;
    }
    if (rest != Rest::none && requests_.fetch_sub(served) == served) break;
  }
  thread_state().serves_io = served_io;
  while (Task* task = afterwards.pop()) task->run();
}

void HostLane::wake() {
  if (lane_in_hand != this) boost::asio::post(background_->context, [this] { drive(); });
}

void HostLane::wake_at(Clock::time_point time) {
  background_->timer.expires_at(time);
  background_->timer.async_wait([this](const boost::system::error_code& cancelled) {
    if (!cancelled) drive();
  });
}

boost::asio::io_context& HostLane::context() { return background_->context; }

void HostLane::admit(Guest& guest) {
  guests_.push_back(guest);
  if (draining_) guest.on_drain();
}

std::shared_ptr<Share> HostLane::share_of(const std::string& address) {
  if (shares_.size() > 2 * shares_after_pruning_ + 64) {
    std::erase_if(shares_, [](const auto& entry) { return entry.second.expired(); });
    shares_after_pruning_ = shares_.size();
  }
  std::weak_ptr<Share>& known = shares_[address];
  std::shared_ptr<Share> share = known.lock();
  if (!share) known = share = std::make_shared<Share>(lane_.ledger());
  return share;
}

void HostLane::drain() { lane_.post(drain_); }

void HostLane::Drain::run() {
  host.draining_ = true;
  for (Guest& guest : host.guests_) guest.on_drain();
}

}  // namespace byname::detail
