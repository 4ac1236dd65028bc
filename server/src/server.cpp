#include <byname/execution/log.hpp>
#include <byname/server/server.hpp>

#include "logging/log_format.hpp"
#include "net/listener.hpp"
#include "pipeline/shutdown.hpp"
#include "security/credentials.hpp"

namespace byname {
namespace {

using detail::Clock;
using detail::Loop;

}  // namespace

class Server::Running {
 public:
  Running(std::shared_ptr<detail::Catalog> catalog, const Options& options)
      : credentials_(std::make_shared<detail::Credentials>(options)),
        pipeline_(std::move(catalog), options,
                  credentials_->identifies() ? credentials_ : nullptr) {
    if (credentials_->tls()) sites_.tls = credentials_.get();
    std::vector<Loop*> loops;
    for (std::size_t i = 0; i < pipeline_.options().io_threads; ++i) {
      loops.push_back(loops_.emplace_back(std::make_unique<Loop>(pipeline_)).get());
    }
    listener_.emplace("--listen", options.listen, sites_, loops);
    for (const detail::Listener::Bound& bound : listener_->bound()) {
      if (!bound.loopback) credentials_->check_public_listener(bound.asked);
      addresses.push_back(bound.address);
    }
    if (!options.admin_listen.empty()) {
      // Threads of their own: a scrape holds up no call, and nothing holds up a probe.
      admin_loop_.emplace(pipeline_);
      admin_sites_.admin = true;
      admin_sites_.scraper = &scraper_.emplace(1, 1);
      admin_listener_.emplace("--admin-listen", options.admin_listen, admin_sites_,
                              std::vector{&*admin_loop_});
      admin_address = admin_listener_->bound().front().address;
      admin_listener_->start();
    }
    listener_->start();
  }

  void reload() {
    credentials_->reload();
    // Waking a loop also has its lane check the callers of its open calls.
    for (const auto& loop : loops_) {
      loop->post([&loop = *loop, this] {
        if (const auto tls = credentials_->tls()) loop.check_trust(*tls);
      });
    }
  }

  bool stop() {
    return shutdown_.run([this](Clock::time_point end) { drain(end); });
  }

  std::vector<std::string> addresses;
  std::string admin_address;

 private:
  void drain(Clock::time_point end) {
    listener_->close();
    on_every_loop(&Loop::drain);
    if (!quiet_by(end)) {
      detail::log(detail::Severity::warning, "the grace period is over; cancelling " +
                                                 std::to_string(shutdown_.calls_in_flight()) +
                                                 " calls");
      on_every_loop(&Loop::close_all);
      quiet_by(Clock::now() + detail::Shutdown::unwinding_time);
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
    return shutdown_.quiet_by(end, [this] { return sites_.connections() > 0; });
  }

  // Each is destroyed before what it uses.
  std::shared_ptr<detail::Credentials> credentials_;
  detail::Pipeline pipeline_;
  detail::Sites sites_;
  detail::Sites admin_sites_;
  std::vector<std::unique_ptr<Loop>> loops_;
  std::optional<Loop> admin_loop_;
  std::optional<detail::Workers> scraper_;
  std::optional<detail::Listener> listener_;
  std::optional<detail::Listener> admin_listener_;
  detail::Shutdown shutdown_{pipeline_};
};

Server::Server(Registry& registry, Options options)
    : catalog_(detail::catalog_of(registry)), options_(std::move(options)) {}

Server::~Server() { stop(); }

void Server::start() {
  if (running_) throw std::logic_error("a byname::Server starts only once");
  detail::configure_logs(options_);
  running_ = std::make_unique<Running>(catalog_, options_);
}

bool Server::stop() {
  if (on_stop_) on_stop_();
  return !running_ || running_->stop();
}

void Server::reload() {
  if (running_) running_->reload();
}

const std::string& Server::address() const {
  return running_ ? running_->addresses.front() : options_.listen;
}

std::vector<std::string> Server::addresses() const {
  return running_ ? running_->addresses : std::vector<std::string>();
}

const std::string& Server::admin_address() const {
  return running_ ? running_->admin_address : options_.admin_listen;
}

}  // namespace byname
