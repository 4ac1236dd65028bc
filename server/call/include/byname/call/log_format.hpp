#pragma once

#include <byname/server/options.hpp>

namespace byname::detail {

/// A logger of this name writes the members of a JSON object, when the format is JSON.
inline constexpr std::string_view access_logger_name = "byname.access";

/// Applies `--log-level` and `--log-format` to the process's "byname" logger. A setting that has
/// its default changes nothing, so a program's own logger stays as the program set it up.
void configure_logs(const Options& options);

}  // namespace byname::detail
