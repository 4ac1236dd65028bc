#include "net/loop.hpp"

#include <pthread.h>

#include <byname/dispatch/thread_state.hpp>

#include "net/asio.hpp"

namespace byname::detail {
namespace {

/// After this many reads, their calls go to the workers and their replies go out.
constexpr int handlers_per_round = 128;

}  // namespace

struct Loop::Asio {
  boost::asio::io_context context{1};
  boost::asio::executor_work_guard<boost::asio::io_context::executor_type> work{
      context.get_executor()};
  boost::asio::steady_timer timer{context};
};

Loop::Loop(Pipeline& pipeline)
    : lane_(pipeline, *this),
      asio_(std::make_unique<Asio>()),
      read_space_(std::make_unique_for_overwrite<char[]>(read_size)),
      thread_([this] { run(); }) {}

Loop::~Loop() {
  post([this] {
    close_all();
    stopping_ = true;
  });
  thread_.join();
  lane_.inbox()->close();
}

boost::asio::io_context& Loop::context() { return asio_->context; }

void Loop::post(std::function<void()> work) { boost::asio::post(asio_->context, std::move(work)); }

void Loop::wake() {
  boost::asio::post(asio_->context, [] {});
}

void Loop::wake_at(Clock::time_point time) {
  asio_->timer.expires_at(time);
  asio_->timer.async_wait([](const boost::system::error_code&) {});
}

void Loop::run() {
  pthread_setname_np(pthread_self(), "byname-io");
  thread_state().serves_io = true;
  boost::asio::io_context& context = asio_->context;
  while (true) {
    const Rest rest = lane_.run_round();
    if (stopping_ && connections_.empty() && lane_.stats().calls_in_flight.get() == 0) return;
    if (rest == Rest::nap) context.run_one_for(nap_length);
    if (rest == Rest::sleep) context.run_one();
    for (int handled = 0; handled < handlers_per_round && context.poll_one() > 0;) ++handled;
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
