#pragma once

#include <cstdint>
#include <string_view>

namespace spdlog {
class logger;
}

namespace byname::detail {

enum class Severity : std::uint8_t { debug = 1, info, warning, error };

/// The spdlog logger named "byname". Unless the program registered one, it writes to standard
/// error, and drops lines rather than wait for a reader that has fallen far behind.
spdlog::logger& logger();

/// Pass text that a caller sent through `quoted` first.
void log(Severity severity, std::string_view message);

/// The lines that standard error has had no room for.
std::uint64_t dropped_log_lines();

}  // namespace byname::detail
