#include <byname/call/log_format.hpp>
#include <byname/call/shutdown.hpp>
#include <byname/connect/connect_route.hpp>
#include <byname/execution/log.hpp>
#include <byname/explorer/page.hpp>
#include <byname/grpc/grpc_exchange.hpp>
#include <byname/jsonrpc/json_routes.hpp>
#include <byname/mcp/mcp_route.hpp>
#include <byname/server/server.hpp>
#include <byname/services/built_ins.hpp>
#include <byname/services/metrics/admin.hpp>
#include <byname/services/metrics/metrics.hpp>

#include "credential_files.hpp"
#include "site.hpp"

namespace byname {

using detail::Clock;

class Server::Running {
 public:
  Running(std::shared_ptr<detail::Catalog> catalog, const Options& options)
      : credentials_(std::make_shared<detail::CredentialFiles>(options)),
        pipeline_(std::move(catalog), options, credentials_->identifies() ? credentials_ : nullptr),
        site_(pipeline_.options(), routes_, false, credentials_.get()),
        admin_site_(pipeline_.options(), {&detail::admin_route, 1}, true, nullptr) {
    detail::expose_built_ins(pipeline_);
    lanes_ = detail::start_lanes(pipeline_, pipeline_.options().io_threads);
    listener_ = site_.listen("--listen", options.listen, lanes_);
    for (const detail::Listener::Bound& bound : listener_->bound()) {
      if (!bound.loopback) credentials_->check_public_listener(bound.asked);
      addresses.push_back(bound.address);
    }
    if (!options.admin_listen.empty()) {
      // A thread of its own, so that no call holds up a probe.
      admin_lanes_ = detail::start_lanes(pipeline_, 1);
      admin_listener_ = admin_site_.listen("--admin-listen", options.admin_listen, admin_lanes_);
      admin_address = admin_listener_->bound().front().address;
      admin_listener_->start();
    }
    listener_->start();
  }

  void reload() {
    credentials_->reload();
    for (const auto& lane : lanes_) lane->check_credentials();
  }

  bool stop() {
    return shutdown_.run([this](Clock::time_point end) { drain(end); });
  }

  std::vector<std::string> addresses;
  std::string admin_address;

 private:
  void drain(Clock::time_point end) {
    listener_->close();
    for (const auto& lane : lanes_) lane->drain();
    if (!quiet_by(end)) {
      detail::log(detail::Severity::warning, "the grace period is over; cancelling " +
                                                 std::to_string(shutdown_.calls_in_flight()) +
                                                 " calls");
      for (const auto& lane : lanes_) lane->close_guests();
      quiet_by(Clock::now() + detail::Shutdown::unwinding_time);
    }
    if (admin_listener_) admin_listener_->close();
    for (const auto& lane : admin_lanes_) lane->close_guests();
  }

  bool quiet_by(Clock::time_point end) const {
    return shutdown_.quiet_by(end, [this] { return site_.connections() > 0; });
  }

  /// The protocols of `--listen`.
  const std::array<detail::HttpRoute, 5> routes_{detail::grpc_route, detail::json_route,
                                                 detail::mcp_route, detail::explorer_route,
                                                 detail::connect_route};

  // Each is destroyed before what it uses.
  std::shared_ptr<detail::CredentialFiles> credentials_;
  detail::Pipeline pipeline_;
  detail::MetricsSource metrics_source_{pipeline_};
  detail::Site site_;
  detail::Site admin_site_;
  std::vector<std::unique_ptr<detail::Lane>> lanes_;
  std::vector<std::unique_ptr<detail::Lane>> admin_lanes_;
  std::unique_ptr<detail::Listener> listener_;
  std::unique_ptr<detail::Listener> admin_listener_;
  detail::Shutdown shutdown_{pipeline_};
};

Server::Server(Registry& registry, Options options)
    : catalog_(detail::catalog_of(registry)), options_(std::move(options)) {
  detail::ensure_metrics_registry(options_);
}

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
