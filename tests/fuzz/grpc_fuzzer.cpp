// gRPC framing: any request body gets the same answer however its bytes are split into frames.

#include <byname/grpc/grpc_exchange.hpp>

#include "fuzz/route_trial.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 2) return 0;
  static auto& trial = *new byname::detail::RouteTrial(byname::detail::grpc_route);
  const auto answer = [&](std::size_t frame_size) {
    return trial.post((data[0] & 4U) != 0 ? "/f.Echo/many" : "/f.Echo/one",
                      {{"grpc-encoding", (data[0] & 1U) != 0 ? "gzip" : ""},
                       {"byname-format", (data[0] & 2U) != 0 ? "json" : ""}},
                      {reinterpret_cast<const char*>(data) + 2, size - 2}, frame_size);
  };
  if (answer(size) != answer(data[1] + 1)) std::abort();
  return 0;
}
