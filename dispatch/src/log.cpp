#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <byname/dispatch/log.hpp>

namespace byname::detail {

spdlog::logger& logger() {
  // Never destroyed: a method may still be running when the process exits.
  static const auto& instance = *new std::shared_ptr<spdlog::logger>(
      spdlog::get("byname") ? spdlog::get("byname") : spdlog::stderr_logger_mt("byname"));
  return *instance;
}

void log(Severity severity, std::string_view message) {
  logger().log(static_cast<spdlog::level::level_enum>(severity), message);
}

}  // namespace byname::detail
