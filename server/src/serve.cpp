#include <fmt/ranges.h>
#include <malloc.h>
#include <semaphore.h>
#include <spdlog/logger.h>
#include <sys/resource.h>
#include <unistd.h>

#include <byname/dispatch/detail/catalog.hpp>
#include <byname/execution/log.hpp>
#include <byname/reflection/names.hpp>
#include <byname/server/server.hpp>
#include <csignal>

namespace byname {
namespace {

sem_t signalled;
std::atomic<bool> stop_requested;
std::atomic<bool> stop_signalled;

void on_signal(int signal) {
  if (signal != SIGHUP && stop_signalled.exchange(true)) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
    // A container's first process is immune to that.
    std::_Exit(128 + signal);
  }
  if (signal != SIGHUP) stop_requested = true;
  sem_post(&signalled);
}

/// The first SIGINT or SIGTERM stops the server, and a second of either ends the process at once.
void catch_signals(const Options& options) {
  sem_init(&signalled, 0, 0);
  stop_requested = false;
  stop_signalled = false;
  struct sigaction action{};
  action.sa_handler = &on_signal;
  action.sa_flags = SA_RESTART | SA_NODEFER;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  // The reader of the log may go away. A handler, unlike SIG_IGN, is not passed on to children.
  std::signal(SIGPIPE, [](int) {});
  // With nothing to reload, a server in a terminal still ends when the terminal closes.
  if (options.tokens.empty() && options.tls_cert.empty() && isatty(STDOUT_FILENO) == 1) return;
  sigaction(SIGHUP, &action, nullptr);
}

void reload_until_stopped(Server& server) {
  while (true) {
    if (sem_wait(&signalled) != 0) continue;
    if (stop_requested) return;
    try {
      server.reload();
      detail::log(detail::Severity::info, "reloaded");
    } catch (const std::exception& error) {
      detail::log(detail::Severity::error,
                  fmt::format("not reloaded, so the old files stay in force: {}", error.what()));
    }
  }
}

void tune_process() {
  // glibc would hand each large value's pages back to the kernel, and fault them in again.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 128 << 20);
  if (rlimit descriptors{}; getrlimit(RLIMIT_NOFILE, &descriptors) == 0) {
    descriptors.rlim_cur = descriptors.rlim_max;
    setrlimit(RLIMIT_NOFILE, &descriptors);
  }
}

std::vector<std::string> later_addresses(const Server& server) {
  std::vector<std::string> addresses = server.addresses();
  addresses.erase(addresses.begin());
  return addresses;
}

/// A Unix socket has no URL, so its address stands beside the path.
std::string location(std::string_view scheme, const std::string& address, std::string_view path) {
  return address.starts_with("unix:") ? fmt::format("{} at {}", address, path)
                                      : fmt::format("{}://{}{}", scheme, address, path);
}

/// For output that must be nothing but JSON lines.
void log_addresses(const Server& server) {
  const std::string& admin = server.admin_address();
  detail::log(detail::Severity::info,
              "Listening on " + server.address() +
                  (admin.empty() ? "" : "; metrics on " + location("http", admin, "/metrics")));
  for (const std::string& address : later_addresses(server)) {
    detail::log(detail::Severity::info, "Also listening on " + address);
  }
}

void print_banner(const Registry& registry, const Server& server, const Options& options) {
  constexpr std::size_t most_shown = 20;
  fmt::print("Listening on {}\n", server.address());
  if (!server.admin_address().empty()) {
    fmt::print("Metrics on {}\n", location("http", server.admin_address(), "/metrics"));
  }
  if (options.explorer) {
    fmt::print("Explorer on {}\n",
               location(options.tls_cert.empty() ? "http" : "https", server.address(), "/"));
  }
  for (const std::string& address : later_addresses(server)) {
    fmt::print("Also listening on {}\n", address);
  }
  const auto services = detail::catalog_of(registry)->services();
  for (const auto& service : std::span(services).first(std::min(services.size(), most_shown))) {
    std::vector<std::string_view> names;
    for (const auto& binding : service->bindings()) names.emplace_back(binding->method.name);
    if (names.size() > most_shown) {
      names.resize(most_shown);
      names.emplace_back("...");
    }
    fmt::print("  {}: {}\n", service->name(), fmt::join(names, ", "));
  }
  if (services.size() > most_shown) fmt::print("  and {} more\n", services.size() - most_shown);
}

/// Returning from `main` would wait for the method, or destroy its object under it.
[[noreturn]] void exit_under_a_method() {
  detail::log(detail::Severity::warning, "exiting while a method is still running");
  detail::logger().flush();
  // The method may be blocked in printing to a full pipe, which would block the flush too.
  std::signal(SIGALRM, [](int) { std::_Exit(0); });
  alarm(1);
  std::fflush(nullptr);
  std::_Exit(0);
}

}  // namespace

int serve(Registry& registry, int argc, const char* const* argv) {
  Options options;
  if (const auto unknown = options.parse(argc, argv); !unknown.empty()) {
    fmt::print(stderr, "error: unknown argument {}; see --help\n", quoted(unknown.front()));
    return 2;
  }
  return serve(registry, options);
}

int serve(Registry& registry, const Options& options,
          const std::function<void(Server&)>& on_ready) {
  catch_signals(options);
  tune_process();
  Server server(registry, options);
  server.on_stop_ = [] {
    stop_requested = true;
    sem_post(&signalled);
  };
  try {
    server.start();
    options.log_format == "json" ? log_addresses(server) : print_banner(registry, server, options);
    if (on_ready) on_ready(server);
  } catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return 1;
  }
  std::fflush(stdout);
  reload_until_stopped(server);
  detail::log(detail::Severity::info, "draining");
  if (!server.stop()) exit_under_a_method();
  return 0;
}

}  // namespace byname
