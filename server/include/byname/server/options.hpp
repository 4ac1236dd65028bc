#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <vector>

namespace byname {

/// 512 MiB, or a quarter of the memory that this process may use if that is less.
std::size_t default_max_held_bytes();

/// A server's settings. Each is also a flag (`--io-threads`) and an environment variable
/// (`BYNAME_IO_THREADS`); docs/operations.md describes them.
struct Options {
  using Duration = std::chrono::milliseconds;

  /// `host:port`, or several joined by commas. Port 0 picks a free one. `localhost`, and an empty
  /// host for every interface, mean both IPv4 and IPv6.
  std::string listen = "localhost:50051";
  /// Empty for no admin listener.
  std::string admin_listen = "localhost:9464";

  /// 0 follows the CPUs that the process may use.
  std::size_t io_threads = 0;
  std::size_t worker_threads = 0;
  std::size_t max_worker_threads = 256;

  /// A busy I/O thread may pause for up to 0.5 ms, so that small calls share system calls.
  bool batch_under_load = true;
  bool ignore_unknown_fields = false;
  bool explorer = true;
  std::vector<std::string> allow_origin;
  std::vector<std::string> allow_host;

  std::string tls_cert;
  std::string tls_key;
  std::string tls_client_ca;
  std::string tokens;
  bool allow_anonymous = false;

  std::size_t max_message_bytes = std::size_t{4} << 20U;
  std::size_t max_header_bytes = std::size_t{16} << 10U;
  std::size_t max_held_bytes = default_max_held_bytes();
  std::size_t max_connections = 20'000;
  /// For each connection.
  std::size_t max_streams = 10'000;
  /// For each object.
  std::size_t max_queued_calls = 16'384;
  Duration idle_timeout = std::chrono::minutes(5);
  Duration stall_timeout = std::chrono::seconds(30);
  /// A connection with calls open is pinged after this long a silence, and given up after as long
  /// again. 0 for never.
  Duration keepalive = std::chrono::seconds(30);
  /// 0 for no limit.
  Duration max_connection_age{0};

  Duration drain_delay{0};
  Duration grace = std::chrono::seconds(10);

  std::string log_level = "info";
  std::string log_format = "text";
  bool access_log = false;

  /// Reads the environment, then the flags, over these settings. Returns the arguments that it does
  /// not know, in order. After `--help` or a bad value it prints and exits.
  std::vector<std::string> parse(int argc, const char* const* argv);
};

}  // namespace byname
