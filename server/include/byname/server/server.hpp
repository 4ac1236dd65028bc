#pragma once

#include <byname/dispatch/registry.hpp>
#include <byname/server/options.hpp>

namespace byname {

class Server;

/// Parses flags, prints what is served and where, and runs until SIGINT, SIGTERM or `Server::stop`.
/// SIGHUP reloads. Returns the exit code for `main`. If a method outlasts the grace period, the
/// process exits from here.
int serve(Registry& registry, int argc, const char* const* argv);
/// The same for a program that parsed its own flags. `on_ready` runs once the server listens.
int serve(Registry& registry, const Options& options,
          const std::function<void(Server&)>& on_ready = {});

/// Serves a registry on threads of its own. It starts once. Thread-safe after `start`.
class Server {
 public:
  explicit Server(Registry& registry, Options options = {});
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  /// Stops, then waits for every method that is still running. It does not wait for a `Turn::on`
  /// loop, which may have ended.
  ~Server();

  /// Listens, and returns once calls can be served. Throws `std::runtime_error` with a one-line
  /// reason, such as a port in use.
  void start();

  /// Reads the token and TLS files again, forgets what `Options::authenticate` has said, and ends
  /// the calls of callers who have lost their access. Throws `std::runtime_error` if a file is bad;
  /// all the old ones then stay in force.
  void reload();

  /// Drains: refuses new connections, lets accepted calls finish for up to `Options::grace`, then
  /// cancels the rest. Returns false if a method has still not returned. From one of the server's
  /// own methods it only begins this, and returns false at once.
  bool stop();

  /// The `host:port` really bound, once started. For a host with both families, it is IPv4's.
  const std::string& address() const;
  /// The same for each address in `Options::listen`.
  std::vector<std::string> addresses() const;
  const std::string& admin_address() const;

  /// For the program's own metrics, which `/metrics` also serves. It may be used before `start`.
  prometheus::Registry& metrics() const { return *options_.metrics; }

 private:
  class Running;
  friend int serve(Registry&, const Options&, const std::function<void(Server&)>&);

  std::shared_ptr<detail::Catalog> catalog_;
  Options options_;
  std::function<void()> on_stop_;
  std::unique_ptr<Running> running_;
};

}  // namespace byname
