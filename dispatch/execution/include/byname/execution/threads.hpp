#pragma once

#include <chrono>
#include <cstddef>
#include <ctime>
#include <functional>

namespace byname::detail {

/// The least stack that a method has on one of byname's threads.
inline constexpr std::size_t least_stack_bytes = std::size_t{8} << 20U;

/// Runs `work` on a new, detached thread. Its stack has `least_stack_bytes` free, or what
/// `ulimit -s` gives if that is more. `name` is a literal of at most 15 characters. Throws
/// `std::system_error` if the system has no thread to give.
void start_thread(const char* name, std::function<void()> work);

/// The processor time that a thread has used, given its CPU clock.
std::chrono::nanoseconds read_cpu_clock(clockid_t clock);

}  // namespace byname::detail
