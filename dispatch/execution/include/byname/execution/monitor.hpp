#pragma once

#include <chrono>
#include <functional>

// The process's one monitor thread looks at things that would cost calls time to report. It sleeps
// while it has nothing to look at.

namespace byname::detail {

inline constexpr std::chrono::milliseconds monitor_interval(2);

/// Starts the thread, unless it runs already. Throws `std::system_error` if it cannot.
void start_monitor();

/// Calls `check` on the monitor thread once in each interval, until it returns false. It must not
/// block, throw or run any of the program's code.
void keep_checking(std::function<bool()> check);

}  // namespace byname::detail
