#include "metrics/process.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <byname/execution/files.hpp>
#include <chrono>
#include <filesystem>
#include <sstream>
#include <vector>

namespace byname::detail {
namespace {

const auto process_started = std::chrono::system_clock::now();

}  // namespace

ProcessFigures ProcessFigures::read() {
  const std::string stat = read_file("/proc/self/stat").value_or("");
  // Indexed as proc(5) numbers them. The first three are no numbers, and the name may hold spaces.
  std::vector<double> field(4);
  std::istringstream numbers(stat.substr(std::min(stat.rfind(')') + 4, stat.size())));
  for (double number = 0; numbers >> number;) field.push_back(number);
  field.resize(25);

  ProcessFigures figures;
  figures.cpu_seconds = (field[14] + field[15]) / static_cast<double>(sysconf(_SC_CLK_TCK));
  figures.threads = field[20];
  figures.resident_bytes = field[24] * static_cast<double>(sysconf(_SC_PAGESIZE));
  figures.start_time_seconds =
      std::chrono::duration<double>(process_started.time_since_epoch()).count();
  std::error_code unreadable;
  figures.open_descriptors = static_cast<double>(
      std::distance(std::filesystem::directory_iterator("/proc/self/fd", unreadable), {}));
  rlimit descriptors{};
  getrlimit(RLIMIT_NOFILE, &descriptors);
  figures.max_descriptors = static_cast<double>(descriptors.rlim_cur);
  return figures;
}

}  // namespace byname::detail
