#pragma once

#include <byname/call/origin.hpp>
#include <byname/execution/log.hpp>
#include <byname/server/options.hpp>

namespace byname::detail {

/// One line for each call, whatever `--log-level` is. Thread-safe.
class AccessLog {
 public:
  explicit AccessLog(const Options& options);

  /// `method` may be any text that a caller sent.
  void write(std::string_view method, const Origin& origin, const Caller* caller, Code code,
             std::chrono::nanoseconds duration) const;

 private:
  std::shared_ptr<spdlog::logger> logger_;
  bool json_;
};

}  // namespace byname::detail
