#include <spdlog/sinks/base_sink.h>
#include <spdlog/spdlog.h>

#include <byname/execution/log.hpp>
#include <byname/memory/lifetimes.hpp>
#include <cstdlib>

#include "stderr_writer.hpp"

namespace byname::detail {
namespace {

constexpr const char* logger_name = "byname";

class StderrSink final : public spdlog::sinks::base_sink<std::mutex> {
 public:
  StderrSink() {
    process_wide<StderrWriter>().prepare();
    std::atexit([] {
      exiting = true;
      process_wide<StderrWriter>().flush();
    });
  }

 private:
  void sink_it_(const spdlog::details::log_msg& entry) override {
    spdlog::memory_buf_t line;
    formatter_->format(entry, line);
    // The access log has another name, and too many lines to wait for each.
    process_wide<StderrWriter>().write({line.data(), line.size()},
                                       entry.logger_name == logger_name);
    if (exiting) flush_();
  }
  void flush_() override { process_wide<StderrWriter>().flush(); }

  /// Static destructors may log after the flush at exit.
  static inline std::atomic<bool> exiting = false;
};

}  // namespace

spdlog::logger& logger() {
  // Never destroyed: a method may still be running when the process exits.
  static const auto& instance = *new std::shared_ptr<spdlog::logger>(
      spdlog::get(logger_name) ? spdlog::get(logger_name)
                               : spdlog::create<StderrSink>(logger_name));
  return *instance;
}

void log(Severity severity, std::string_view message) {
  logger().log(static_cast<spdlog::level::level_enum>(severity), message);
}

std::uint64_t dropped_log_lines() { return process_wide<StderrWriter>().dropped_lines(); }

}  // namespace byname::detail
