#pragma once

#include <cstddef>

namespace byname::detail {

/// The affinity mask's CPUs, or fewer if the control group has a quota, as a container's does.
std::size_t usable_cpus();

}  // namespace byname::detail
