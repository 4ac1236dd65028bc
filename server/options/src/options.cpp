#include <CLI/CLI.hpp>
#include <boost/algorithm/string.hpp>
#include <byname/execution/process_limits.hpp>
#include <byname/server/options.hpp>

namespace byname {
namespace {

/// Declares flags, each with its environment variable and its default.
class Flags {
 public:
  explicit Flags(CLI::App& app) : app_(app) {}

  void group(std::string name) { group_ = std::move(name); }

  template <class T>
  CLI::Option* value(const std::string& name, T& target, const std::string& type,
                     const std::string& help) {
    return finish(name, app_.add_option("--" + name, target, help))
        ->type_name(type)
        ->capture_default_str();
  }
  void list(const std::string& name, std::vector<std::string>& target, const std::string& type,
            const std::string& help) {
    finish(name, app_.add_option("--" + name, target, help))
        ->type_name(type)
        ->delimiter(',')
        ->allow_extra_args(false)
        ->take_all();
  }
  /// Repeating the flag adds an address, and an empty one takes back those before it.
  void addresses(const std::string& name, std::string& target, const std::string& help) {
    const auto store = [&target](const std::vector<std::string>& given) {
      const auto after_last_empty = std::find(given.rbegin(), given.rend(), "").base();
      target = boost::join(std::vector(after_last_empty, given.end()), ",");
    };
    finish(name, app_.add_option_function<std::vector<std::string>>("--" + name, store, help))
        ->type_name("HOST:PORT")
        ->default_str(target)
        ->allow_extra_args(false)
        ->take_all();
  }
  void count(const std::string& name, std::size_t& target, int least, const std::string& help) {
    value(name, target, "N", help)->check(CLI::Range(least, INT32_MAX).description(""));
  }
  void bytes(const std::string& name, std::size_t& target, const std::string& help) {
    value(name, target, "SIZE", help)
        ->transform(CLI::AsSizeValue(false).description(""))
        ->check(CLI::Range(std::int64_t{1}, std::int64_t{1} << 40).description(""));
  }
  void duration(const std::string& name, Options::Duration& target, double least_ms,
                const std::string& help) {
    const std::map<std::string, double> millis{{"ms", 1}, {"s", 1e3}, {"m", 6e4}, {"h", 36e5}};
    const auto store = [&target](double ms) { target = Options::Duration(std::llround(ms)); };
    const auto bare_seconds = [](const std::string& text) {
      return !text.empty() && std::isdigit(static_cast<unsigned char>(text.back())) != 0
                 ? text + 's'
                 : text;
    };
    finish(name, app_.add_option_function<double>("--" + name, store, help))
        ->type_name("TIME")
        ->default_str(CLI::detail::to_string(static_cast<double>(target.count()) / 1e3) + 's')
        ->transform(CLI::AsNumberWithUnit(millis).description(""))
        ->transform(bare_seconds)
        ->check(CLI::Range(least_ms, 1e12).description(""));
  }
  void toggle(const std::string& name, bool& target, const std::string& help) {
    finish(name, app_.add_flag("--" + name, target, help));
  }

  /// A flag that turns off something that is on by default.
  void toggle_off(const std::string& name, bool& target, const std::string& help) {
    const auto store = [&target](std::int64_t given) { target = given <= 0; };
    finish(name, app_.add_flag_function("--" + name, store, help));
  }

 private:
  CLI::Option* finish(const std::string& name, CLI::Option* option) {
    return option->group(group_)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast)
        ->envname("BYNAME_" + boost::to_upper_copy(boost::replace_all_copy(name, "-", "_")));
  }

  CLI::App& app_;
  std::string group_;
};

void declare_flags(Flags& flags, Options& options) {
  flags.group("Serving");
  flags.addresses("listen", options.listen,
                  "Every protocol, and the explorer page; may be repeated");
  flags.addresses("admin-listen", options.admin_listen,
                  "/metrics, /healthz and /readyz; empty for none");
  flags.count("io-threads", options.io_threads, 0, "0 for one a usable CPU");
  flags.count("worker-threads", options.worker_threads, 0, "0 for one a usable CPU");
  flags.count("max-worker-threads", options.max_worker_threads, 1,
              "How far the pool grows while workers are blocked");
  flags.toggle("ignore-unknown-fields", options.ignore_unknown_fields,
               "Skip arguments that a method does not have");
  flags.toggle_off("no-batching", options.batch_under_load,
                   "Never pause to gather calls, however busy");
  flags.toggle_off("no-polling", options.polling, "Never poll for the next call before sleeping");
  flags.toggle_off("no-explorer", options.explorer, "Do not serve the explorer page");
  flags.toggle_off("no-mcp", options.mcp, "Do not serve the methods as MCP tools");

  flags.group("Access");
  flags.value("tls-cert", options.tls_cert, "FILE", "Certificate chain, in PEM");
  flags.value("tls-key", options.tls_key, "FILE", "Its private key");
  flags.value("tls-client-ca", options.tls_client_ca, "FILE",
              "Require client certificates signed by these");
  flags.value("tokens", options.tokens, "FILE", "Callers, with their tokens and roles");
  flags.toggle("allow-anonymous", options.allow_anonymous, "Serve callers with no identity");
  flags.list("allow-origin", options.allow_origin, "ORIGIN", "Web origins that may call, or *");
  flags.list("allow-host", options.allow_host, "HOST", "Host names to answer to, or *");

  flags.group("Limits");
  flags.bytes("max-message-bytes", options.max_message_bytes, "One request, such as 16MiB");
  flags.bytes("max-header-bytes", options.max_header_bytes, "One request's headers");
  flags.bytes("max-held-bytes", options.max_held_bytes, "All requests and replies in hand");
  flags.count("max-connections", options.max_connections, 1, "Open at once");
  flags.count("max-streams", options.max_streams, 1, "Open at once on one connection");
  flags.count("max-queued-calls", options.max_queued_calls, 1, "Waiting for one object");
  flags.count("max-objects", options.max_objects, 1, "Held by one caller");
  flags.duration("object-lease", options.object_lease, 1,
                 "Release an unused object that no pipe holds");
  flags.duration("idle-timeout", options.idle_timeout, 1, "Close a connection with no calls");
  flags.duration("stall-timeout", options.stall_timeout, 1,
                 "Give up on a peer that stops part way");
  flags.duration("keepalive", options.keepalive, 0,
                 "Ping a silent peer that has calls open; 0 for never");
  flags.duration("max-connection-age", options.max_connection_age, 0,
                 "Retire older connections; 0 for never");

  flags.group("Stopping");
  flags.duration("drain-delay", options.drain_delay, 0, "Go on accepting while not ready");
  flags.duration("grace", options.grace, 0, "Then cancel what is left, counted from the signal");

  flags.group("Logging");
  flags.value("log-level", options.log_level, "LEVEL", "")
      ->check(CLI::IsMember({"debug", "info", "warn", "error", "off"}));
  flags.value("log-format", options.log_format, "FORMAT", "")
      ->check(CLI::IsMember({"text", "json"}));
  flags.toggle("access-log", options.access_log, "Log each call");
}

/// Current CLI11 skips a variable whose value is bad. Given as the option's value, it is refused.
void refuse_bad_environment(CLI::App& app) {
  for (CLI::Option* option : app.get_options()) {
    const char* value = std::getenv(option->get_envname().c_str());
    if (option->count() == 0 && value != nullptr && *value != '\0') {
      option->add_result(value)->run_callback();
    }
  }
}

}  // namespace

std::size_t default_max_held_bytes() {
  return std::min(std::size_t{512} << 20U, detail::usable_memory() / 4);
}

std::vector<std::string> Options::parse(int argc, const char* const* argv) {
  CLI::App app("Serves C++ objects over gRPC, Connect, JSON-RPC and MCP.");
  app.allow_extras();
  app.set_version_flag("--version", "byname " BYNAME_VERSION);
  app.get_formatter()->column_width(40);
  Flags flags(app);
  declare_flags(flags, *this);
  // CLI11 takes an empty variable for an unset one. Only here does empty mean something.
  if (const char* admin = std::getenv("BYNAME_ADMIN_LISTEN")) admin_listen = admin;
  try {
    app.parse(argc, argv);
    refuse_bad_environment(app);
  } catch (const CLI::ParseError& error) {
    std::exit(app.exit(error) == 0 ? 0 : 2);
  }
  return app.remaining();
}

}  // namespace byname
