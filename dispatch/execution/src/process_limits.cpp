#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <byname/execution/files.hpp>
#include <byname/execution/process_limits.hpp>
#include <cstdint>
#include <sstream>
#include <vector>

namespace byname::detail {
namespace {

/// Empty if the file cannot be read.
std::istringstream contents(const std::string& path) {
  return std::istringstream(read_file(path).value_or(""));
}

/// The folders of the groups that limit this process's use of `controller`: its own, and each
/// above. In a container only the topmost may exist.
std::vector<std::string> group_folders(const std::string& root, const std::string& controller) {
  std::vector<std::string> folders;
  std::istringstream groups = contents(root + "/proc/self/cgroup");
  std::string number;
  std::string controllers;
  std::string path;
  while (std::getline(groups, number, ':') && std::getline(groups, controllers, ':') &&
         std::getline(groups, path)) {
    const bool version_1 = !controllers.empty();
    if (version_1 && (',' + controllers + ',').find(',' + controller + ',') == std::string::npos) {
      continue;
    }
    const std::string top = root + "/sys/fs/cgroup" + (version_1 ? '/' + controller : "");
    for (; path.find('/') != std::string::npos; path.erase(path.rfind('/'))) {
      folders.push_back(top + path);
    }
    folders.push_back(top);
  }
  return folders;
}

}  // namespace

std::size_t usable_cpus(const std::string& root) {
  cpu_set_t allowed;
  std::size_t cpus = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  for (const std::string& folder : group_folders(root, "cpu")) {
    std::int64_t quota = 0;
    std::int64_t period = 0;
    if (!(contents(folder + "/cpu.max") >> quota >> period)) {
      contents(folder + "/cpu.cfs_quota_us") >> quota;
      contents(folder + "/cpu.cfs_period_us") >> period;
    }
    if (quota > 0 && period > 0) cpus = std::min<std::size_t>((quota + period - 1) / period, cpus);
  }
  return cpus;
}

std::size_t usable_memory(const std::string& root) {
  std::size_t memory = SIZE_MAX;
  for (const std::string& folder : group_folders(root, "memory")) {
    for (const char* file : {"/memory.max", "/memory.limit_in_bytes"}) {
      std::size_t limit = 0;
      if (contents(folder + file) >> limit) memory = std::min(memory, limit);
    }
  }
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0) memory = std::min<std::size_t>(memory, limit.rlim_cur);
  }
  return memory;
}

}  // namespace byname::detail
