#pragma once

#include <cstdint>
#include <string_view>

namespace spdlog {
class logger;
}

namespace byname::detail {

enum class Severity : std::uint8_t { debug = 1, info, warning, error };

/// The spdlog logger named "byname". Unless the program registered one, it writes to standard
/// error.
spdlog::logger& logger();

/// Pass text that a caller sent through `quoted` first.
void log(Severity severity, std::string_view message);

}  // namespace byname::detail
