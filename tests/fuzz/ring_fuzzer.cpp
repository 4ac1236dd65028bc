// Reads, writes and scribbles on a shared-memory ring, in the order that the input gives.

#include <cstdlib>
#include <iostream>

#include "support/ring_trial.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view broken =
      ring_trial::run_ring_trial({reinterpret_cast<const char*>(data), size});
  if (broken.empty()) return 0;
  std::cout << "untrue: " << broken << std::endl;  // NOLINT(performance-avoid-endl): it aborts
  std::abort();
}
