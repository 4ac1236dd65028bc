#include <byname/dispatch/log.hpp>
#include <byname/server/server.hpp>
#include <future>

#include "net/listener.hpp"

namespace byname {
namespace {

using detail::Clock;
using detail::Loop;

/// How long cancelled methods get to notice, after the grace period.
constexpr std::chrono::milliseconds unwinding_time(200);

}  // namespace

class Server::Running {
 public:
  Running(std::shared_ptr<detail::Catalog> catalog, const Options& options)
      : pipeline_(std::move(catalog), options) {
    std::vector<Loop*> loops;
    for (std::size_t i = 0; i < pipeline_.options().io_threads; ++i) {
      loops.push_back(loops_.emplace_back(std::make_unique<Loop>(pipeline_)).get());
    }
    listener_.emplace("--listen", options.listen, site_, std::move(loops));
    address = listener_->address();
    if (!options.admin_listen.empty()) {
      // A thread of its own: a scrape holds up no call, and no call holds up a probe.
      admin_site_.admin = true;
      admin_loop_.emplace(pipeline_);
      admin_listener_.emplace("--admin-listen", options.admin_listen, admin_site_,
                              std::vector{&*admin_loop_});
      admin_address = admin_listener_->address();
      admin_listener_->start();
    }
    listener_->start();
  }

  bool stop() {
    std::call_once(stopping_,
                   [this] { drained_ = std::async(std::launch::async, [this] { drain(); }); });
    if (detail::thread_state().serves_io || pipeline_.workers()->owns_this_thread()) return false;
    std::shared_future(drained_).wait();
    return calls_in_flight() == 0;
  }

  std::string address;
  std::string admin_address;

 private:
  void drain() {
    const Options& options = pipeline_.options();
    const Clock::time_point end = Clock::now() + options.grace;
    pipeline_.set_not_ready();
    std::this_thread::sleep_for(std::min(options.drain_delay, options.grace));
    listener_->close();
    on_every_loop(&Loop::drain);
    if (!quiet_by(end)) {
      detail::log(detail::Severity::warning, "the grace period is over; cancelling " +
                                                 std::to_string(calls_in_flight()) + " calls");
      on_every_loop(&Loop::close_all);
      quiet_by(Clock::now() + unwinding_time);
    }
    if (admin_listener_) {
      admin_listener_->close();
      admin_loop_->post([this] { admin_loop_->close_all(); });
    }
  }

  void on_every_loop(void (Loop::*action)()) {
    for (const auto& loop : loops_) loop->post([&loop = *loop, action] { (loop.*action)(); });
  }

  bool quiet_by(Clock::time_point end) const {
    while (site_.connections > 0 || calls_in_flight() > 0) {
      if (Clock::now() >= end) return false;
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return true;
  }

  std::int64_t calls_in_flight() const {
    std::int64_t calls = 0;
    pipeline_.for_each_lane_stats(
        [&calls](const detail::LaneStats& lane) { calls += lane.calls_in_flight.get(); });
    return calls;
  }

  // Each is destroyed before what it uses.
  detail::Pipeline pipeline_;
  detail::Site site_;
  detail::Site admin_site_;
  std::vector<std::unique_ptr<Loop>> loops_;
  std::optional<Loop> admin_loop_;
  std::optional<detail::Listener> listener_;
  std::optional<detail::Listener> admin_listener_;
  std::once_flag stopping_;
  std::shared_future<void> drained_;
};

Server::Server(Registry& registry, Options options)
    : catalog_(registry.catalog()), options_(std::move(options)) {}

Server::~Server() { stop(); }

void Server::start() {
  if (running_) throw std::logic_error("a byname::Server starts only once");
  running_ = std::make_unique<Running>(catalog_, options_);
}

bool Server::stop() { return !running_ || running_->stop(); }

const std::string& Server::address() const {
  return running_ ? running_->address : options_.listen;
}

const std::string& Server::admin_address() const {
  return running_ ? running_->admin_address : options_.admin_listen;
}

}  // namespace byname
