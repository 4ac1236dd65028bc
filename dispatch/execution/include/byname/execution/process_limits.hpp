#pragma once

#include <cstddef>
#include <string>

// What the machine, or the container, lets this process use. Control groups of either version
// count.

namespace byname::detail {

/// `root` is where "/proc" and "/sys" lie.
std::size_t usable_cpus(const std::string& root = "");
/// SIZE_MAX if nothing limits it.
std::size_t usable_memory(const std::string& root = "");

}  // namespace byname::detail
