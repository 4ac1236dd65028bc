// The one server that both the Python client and a generated stub call.

#include <byname/array.hpp>
#include <byname/byname.hpp>

#include "bench/workloads.hpp"

namespace {

template <class T>
void add_workload(byname::Functions& functions, const std::string& name, const T& sample) {
  functions.def("sample_" + name, [sample] { return sample; });
  functions.def(
      "echo_" + name, [](T value) { return value; }, byname::arg("value"), byname::nonblocking);
}

}  // namespace

int main(int argc, char** argv) {
  byname::Functions functions;
  functions.def(
      "add", [](std::int64_t a, std::int64_t b) { return a + b; }, byname::arg("a"),
      byname::arg("b"), byname::nonblocking);
  functions.def("stream_items",
                [items = work::sample_items().items](byname::Writer<work::Item>& out) {
                  for (int round = 0; round < 5; ++round) {
                    for (const work::Item& item : items) out.write(item);
                  }
                });
  add_workload(functions, "scalars", work::sample_scalars());
  add_workload(functions, "text", work::sample_text());
  add_workload(functions, "order", work::sample_order());
  add_workload(functions, "items", work::sample_items());
  add_workload(functions, "counts", work::sample_counts());
  add_workload(functions, "doubles", work::sample_doubles());
  add_workload(functions, "blob_1m", work::sample_blob(1U << 20U));
  add_workload(functions, "blob_3m", work::sample_blob(3U << 20U));
  add_workload(functions, "bytes", byname::Bytes());
  add_workload(functions, "array", byname::Array<double>());
  byname::Registry registry;
  registry.expose("work.Bench", functions);
  return byname::serve(registry, argc, argv);
}
