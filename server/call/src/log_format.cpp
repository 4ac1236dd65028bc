#include <spdlog/logger.h>
#include <spdlog/pattern_formatter.h>

#include <byname/call/log_format.hpp>
#include <byname/codec/json_string.hpp>
#include <byname/execution/log.hpp>
#include <byname/memory/buffer.hpp>

namespace byname::detail {
namespace {

/// The members of a JSON line that follow its time and level.
class JsonMembers final : public spdlog::custom_flag_formatter {
 public:
  void format(const spdlog::details::log_msg& entry, const std::tm& /*time*/,
              spdlog::memory_buf_t& line) override {
    const std::string_view name(entry.logger_name.data(), entry.logger_name.size());
    if (name == access_logger_name) return line.append(entry.payload);
    Buffer member(R"("message":)");
    write_json_string({entry.payload.data(), entry.payload.size()}, member);
    line.append(member.view());
  }

  std::unique_ptr<custom_flag_formatter> clone() const override {
    return std::make_unique<JsonMembers>();
  }
};

}  // namespace

void configure_logs(const Options& options) {
  const auto level = spdlog::level::from_str(options.log_level);
  if (level == spdlog::level::off && options.log_level != "off") {
    throw std::runtime_error("--log-level: expected debug, info, warn, error or off");
  }
  // Made now in any case, while its thread can surely be started.
  spdlog::logger& log = logger();
  if (level != spdlog::level::info) log.set_level(level);
  if (options.log_format == "text") return;
  if (options.log_format != "json") throw std::runtime_error("--log-format: expected text or json");
  auto json = std::make_unique<spdlog::pattern_formatter>(spdlog::pattern_time_type::utc);
  json->add_flag<JsonMembers>('*').set_pattern(R"({"time":"%Y-%m-%dT%T.%eZ","level":"%l",%*})");
  log.set_formatter(std::move(json));
}

}  // namespace byname::detail
