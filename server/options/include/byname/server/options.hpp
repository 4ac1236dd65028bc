#pragma once

#include <byname/server/hooks.hpp>
#include <chrono>
#include <cstddef>
#include <string>
#include <vector>

namespace prometheus {
class Registry;
}

namespace byname {

/// 512 MiB, or a quarter of the memory that this process may use if that is less.
std::size_t default_max_held_bytes();

/// A server's settings. All but the hooks are also flags (`--io-threads`) and environment variables
/// (`BYNAME_IO_THREADS`); docs/operations.md describes them.
struct Options {
  using Duration = std::chrono::milliseconds;

  /// `host:port` or `unix:path`, or several joined by commas. Port 0 picks a free one. `localhost`,
  /// and an empty host for every interface, mean both IPv4 and IPv6.
  std::string listen = "localhost:50051";
  /// Empty for no admin listener.
  std::string admin_listen = "localhost:9464";

  /// 0 follows the CPUs that the process may use.
  std::size_t io_threads = 0;
  /// The threads that are kept for methods that may block. 0 as for `io_threads`.
  std::size_t worker_threads = 0;
  /// How far the pool grows while its workers are blocked.
  std::size_t max_worker_threads = 256;

  /// A busy I/O thread may pause for up to 0.5 ms, so that small calls share system calls.
  bool batch_under_load = true;
  /// An I/O thread polls briefly before it sleeps, while calls have lately come that soon.
  bool polling = true;
  /// Skips arguments that a method does not have, in place of refusing the call.
  bool ignore_unknown_fields = false;
  /// Serves the explorer page, and the figures of its live view.
  bool explorer = true;
  /// Serves the methods to AI agents as tools: at /mcp, and to `byname mcp`.
  bool mcp = true;
  /// Web origins whose pages may call, or "*".
  std::vector<std::string> allow_origin;
  /// Host names to answer to beside addresses and localhost, or "*".
  std::vector<std::string> allow_host;

  /// A PEM file of the certificate chain. With it, `listen` speaks only TLS.
  std::string tls_cert;
  /// A PEM file of that certificate's private key.
  std::string tls_key;
  /// A PEM file of the authorities that sign client certificates, which are then required.
  std::string tls_client_ca;
  /// A file of callers, with their tokens and roles.
  std::string tokens;
  /// Serves callers who show no identity, also on an address that other machines can reach.
  bool allow_anonymous = false;

  /// One request or stream item, also after inflating.
  std::size_t max_message_bytes = std::size_t{4} << 20U;
  /// One request's headers, or the metadata of one Dispatcher call.
  std::size_t max_header_bytes = std::size_t{16} << 10U;
  /// Half is for requests and half for replies. Calls wait when their half is short.
  std::size_t max_held_bytes = default_max_held_bytes();
  /// Open at once, on all addresses together.
  std::size_t max_connections = 20'000;
  /// Requests open at once on one HTTP/2 connection. A gRPC client holds further calls back.
  std::size_t max_streams = 10'000;
  /// Calls waiting for one object. Further ones are refused.
  std::size_t max_queued_calls = 16'384;
  /// The references that one caller may hold.
  std::size_t max_objects = 100'000;
  /// How long an object that no pipe holds lasts after its last use.
  Duration object_lease = std::chrono::seconds(60);
  /// A connection with no calls is closed after this long.
  Duration idle_timeout = std::chrono::minutes(5);
  /// A peer is given up after this long part way through a request. So is one that does not read,
  /// if another call is waiting because of it.
  Duration stall_timeout = std::chrono::seconds(30);
  /// A connection with calls open is pinged after this long a silence, and given up after as long
  /// again. 0 for never.
  Duration keepalive = std::chrono::seconds(30);
  /// An older connection is asked to finish its calls and reconnect. 0 for no limit.
  Duration max_connection_age{0};

  /// How long a stopping server goes on accepting calls while it says that it is not ready.
  Duration drain_delay{0};
  /// Calls that are left this long after a stop began are cancelled.
  Duration grace = std::chrono::seconds(10);

  /// "debug", "info", "warn", "error" or "off".
  std::string log_level = "info";
  /// "text" or "json".
  std::string log_format = "text";
  /// Logs a line for each call, at any level.
  bool access_log = false;

  // The hooks, which docs/hooks.md describes.

  /// Says who is calling. A request that shows nobody is refused, unless `allow_anonymous` is set.
  Authenticate authenticate = nullptr;
  std::vector<Interceptor> interceptors{};
  /// The program's own metrics, which `/metrics` also serves. If it is null the server makes one.
  std::shared_ptr<prometheus::Registry> metrics = nullptr;
  /// The `server` label of this server's metrics, for a process that has several.
  std::string name{};

  /// Reads the environment, then the flags, over these settings. Returns the arguments that it does
  /// not know, in order. After `--help` or a bad value it prints and exits.
  std::vector<std::string> parse(int argc, const char* const* argv);
};

}  // namespace byname
