#include "net/loop.hpp"

#include <pthread.h>

#include <byname/execution/threads.hpp>
#include <byname/memory/thread_state.hpp>
#include <thread>

#include "net/pacer.hpp"
#include "net/reactor.hpp"
#include "pipeline/relief.hpp"

namespace byname::detail {
namespace {

/// After this many reads their calls run and their replies go out, while their connections are
/// still in the processor's cache.
constexpr int handlers_per_round = 16;

}  // namespace

Loop::Loop(Pipeline& pipeline)
    : lane_(pipeline, *this),
      reactor_(std::make_unique<Reactor>()),
      read_space_(std::make_unique_for_overwrite<char[]>(read_size)),
      relief_(std::make_shared<Relief>()) {
  start_thread("byname-io", [this] { run(); });
}

Loop::~Loop() {
  const std::future<void> ended = ended_.get_future();
  post([this] {
    close_all();
    stopping_ = true;
  });
  ended.wait();
  lane_.inbox()->close();
}

boost::asio::io_context& Loop::context() { return reactor_->context; }

void Loop::post(std::function<void()> work) {
  boost::asio::post(reactor_->context, std::move(work));
}

void Loop::wake() {
  boost::asio::post(reactor_->context, [] {});
}

void Loop::wake_at(Clock::time_point time) {
  reactor_->timer.expires_at(time);
  reactor_->timer.async_wait([](const boost::system::error_code&) {});
}

Relief* Loop::relief() {
  if (!has_standby_) [[unlikely]] {
    try {
      start_thread("byname-standby", [this, relief = relief_] {
        if (!relief->stand_by()) return;
        has_standby_ = false;
        run();
      });
    } catch (const std::system_error&) {
      return nullptr;
    }
    has_standby_ = true;
  }
  return relief_.get();
}

void Loop::run() {
  pthread_setname_np(pthread_self(), "byname-io");
  thread_state().serves_io = true;
  Pacer pacer(&thread_cpu_time);
  for (bool caught_up = true;; caught_up = poll()) {
    const Rest rest = lane_.run_round();
    if (rest == Rest::relieved) return;
    if (stopping_ && connections_.empty() && lane_.stats().calls_in_flight.get() == 0) {
      relief_->dismiss();
      return std::promise(std::move(ended_)).set_value();
    }
    if (caught_up) wait(rest, pacer);
  }
}

bool Loop::poll() {
  for (int handled = 0; handled < handlers_per_round; ++handled) {
    if (reactor_->context.poll_one() == 0) return true;
  }
  return false;
}

void Loop::wait(Rest rest, Pacer& pacer) {
  const Clock::duration pause = lane_.options().batch_under_load
                                    ? pacer.after_round(lane_.now(), lane_.calls_opened())
                                    : Clock::duration();
  if (rest != Rest::none && pause > Clock::duration()) {
    std::this_thread::sleep_for(pause);
  } else if (rest == Rest::nap) {
    reactor_->context.run_one_for(nap_length);
  } else if (rest == Rest::sleep) {
    reactor_->context.run_one();
  }
}

void Loop::adopt(int socket, Site& site, bool surplus) {
  // On the admin port the oldest makes way, so that a probe always gets in.
  if (site.admin && connections_.size() >= site.max_served) {
    connections_.front().close();
    connections_.pop_front();
  }
  auto* connection = new Connection(*this, site, socket, surplus);
  connections_.push_back(*connection);
  if (draining_) connection->drain();
  if (stopping_) connection->close();
}

void Loop::drain() {
  draining_ = true;
  lane_.tick();
  for (Connection& connection : connections_) connection.drain();
}

void Loop::check_trust(const TlsContext& context) {
  for (Connection& connection : connections_) connection.check_trust(context);
}

void Loop::close_all() {
  for (Connection& connection : connections_) connection.close();
}

}  // namespace byname::detail
