#include "pipeline/usable_cpus.hpp"

#include <sched.h>

#include <algorithm>
#include <fstream>

namespace byname::detail {

std::size_t usable_cpus() {
  cpu_set_t allowed;
  std::size_t cpus = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  std::string group;
  for (std::ifstream groups("/proc/self/cgroup"); groups >> group && !group.starts_with("0::");) {
  }
  for (group.erase(0, 3);; group.erase(group.rfind('/'))) {
    std::size_t quota = 0;
    std::size_t period = 0;
    if (std::ifstream("/sys/fs/cgroup" + group + "/cpu.max") >> quota >> period && period > 0) {
      cpus = std::clamp<std::size_t>((quota + period - 1) / period, 1, cpus);
    }
    if (group.find('/') == std::string::npos) return cpus;
  }
}

}  // namespace byname::detail
