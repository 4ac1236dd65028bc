#include "host_lane.hpp"

#include <pthread.h>

#include <byname/dispatch/thread_state.hpp>

#include "net/reactor.hpp"

namespace byname::detail {
namespace {

/// The lane that this thread is about to run, and so need not wake.
thread_local const HostLane* lane_in_hand = nullptr;

/// A thread that has run this many rounds for others hands the lane to the background thread.
constexpr int rounds_per_visit = 64;

}  // namespace

HostLane::HostLane(Pipeline& pipeline)
    : lane_(pipeline, *this), background_(std::make_unique<Reactor>()), thread_([this] {
        pthread_setname_np(pthread_self(), "byname-host");
        background_->context.run();
      }) {}

HostLane::~HostLane() {
  while (!idle_ || delivering_ > 0 || requests_ > 0) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  lane_.inbox()->close();
  background_->context.stop();
  thread_.join();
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

void HostLane::drain() { lane_.post(drain_); }

void HostLane::Drain::run() {
  host.draining_ = true;
  for (Guest& guest : host.guests_) guest.on_drain();
}

}  // namespace byname::detail
