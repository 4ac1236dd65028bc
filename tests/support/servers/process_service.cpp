#include "process_service.hpp"

#include <alloca.h>

#include <cstdio>
#include <ctime>

namespace {

/// Touches each page, from the top down as recursion would.
int use_stack(int mib) {
  const std::ptrdiff_t size = std::ptrdiff_t{mib} << 20;
  volatile char* const bytes = static_cast<char*>(alloca(size));
  for (std::ptrdiff_t at = size - 1; at >= 0; at -= 4096) bytes[at] = 1;
  return mib;
}

void compute(int millis) {
  const auto cpu_time = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  };
  const auto end = cpu_time() + std::chrono::milliseconds(millis);
  while (cpu_time() < end) {
  }
}

std::string descriptors_of_child() {
  std::FILE* child = popen("ls /proc/$$/fd; true", "r");
  std::string listing(4096, ' ');
  listing.resize(std::fread(listing.data(), 1, listing.size(), child));
  pclose(child);
  return listing;
}

}  // namespace

void expose_process(byname::Registry& registry) {
  using byname::arg;
  const auto expose_many = [&registry](int count) {
    const auto methods = byname::Functions().def("ping", [] {});
    for (int i = 0; i < count; ++i) registry.expose("many.S" + std::to_string(i), methods);
  };
  const auto withdraw_many = [&registry](int count) {
    for (int i = 0; i < count; ++i) registry.withdraw("many.S" + std::to_string(i));
  };
  auto methods = byname::Functions()
                     .def("use_stack", &use_stack, arg("mib"))
                     .def("use_stack_inline", &use_stack, arg("mib"), byname::nonblocking);
  registry.expose("ops.Pinned", methods, byname::Turn::pinned());
  registry.expose("ops.Process", methods.def("compute", &compute, arg("millis"), byname::concurrent)
                                     .def("descriptors_of_child", &descriptors_of_child)
                                     .def("expose_many", expose_many, arg("count"))
                                     .def("withdraw_many", withdraw_many, arg("count")));
}
