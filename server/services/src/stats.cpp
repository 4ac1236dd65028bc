#include <byname/dispatch/registry.hpp>
#include <byname/memory/thread_state.hpp>
#include <numeric>

#include "exposures.hpp"
#include "metrics/snapshot.hpp"

namespace byname::v1 {

struct Timings {
  /// Bucket `i` counts durations up to 2^i ns that fit no earlier one. It ends at the last in use.
  std::vector<std::int64_t> buckets;
  std::int64_t total_nanos = 0;
};
BOOST_DESCRIBE_STRUCT(Timings, (), (buckets, total_nanos))

struct PathFigures {
  std::int64_t dispatches = 0;
  Timings dispatch_time;
};
BOOST_DESCRIBE_STRUCT(PathFigures, (), (dispatches, dispatch_time))

struct MethodFigures {
  std::string name;
  std::int64_t calls = 0;
  std::int64_t errors = 0;
  Timings call_time;
  /// Those of the errors that a caller brought about by cancelling.
  std::int64_t cancelled = 0;
  /// If so, a call's time is its stream's whole life.
  bool streams = false;
};
BOOST_DESCRIBE_STRUCT(MethodFigures, (), (name, calls, errors, call_time, cancelled, streams))

struct StatsReading {
  double uptime_seconds = 0;
  PathFigures cached;
  PathFigures lookup;
  std::int64_t pool_leases = 0;
  std::int64_t heap_leases = 0;
  std::vector<MethodFigures> methods;
};
BOOST_DESCRIBE_STRUCT(StatsReading, (),
                      (uptime_seconds, cached, lookup, pool_leases, heap_leases, methods))

}  // namespace byname::v1

namespace byname::detail {
namespace {

v1::Timings timings_of(const HistogramTotals& histogram) {
  v1::Timings timings{{histogram.buckets.begin(), histogram.buckets.end()}, histogram.total_nanos};
  while (!timings.buckets.empty() && timings.buckets.back() == 0) timings.buckets.pop_back();
  return timings;
}

v1::PathFigures path_figures(const Snapshot& snapshot, Path path) {
  const auto index = static_cast<std::size_t>(path);
  return {snapshot.dispatches[index], timings_of(snapshot.dispatch_time[index])};
}

v1::MethodFigures method_figures(std::string_view name, const MethodTotals& totals) {
  const std::int64_t calls = std::reduce(totals.calls.begin(), totals.calls.end());
  const std::int64_t errors = calls - totals.calls[static_cast<std::size_t>(Code::ok)];
  return {std::string(name), calls, errors, timings_of(totals.call_time),
          totals.calls[static_cast<std::size_t>(Code::cancelled)]};
}

class Stats {
 public:
  explicit Stats(const Pipeline& pipeline) : pipeline_(pipeline) {}

  v1::StatsReading read(Context& context) const {
    const Snapshot snapshot(pipeline_);
    const std::chrono::duration<double> uptime = std::chrono::steady_clock::now() - start_;
    const auto frames = static_cast<std::size_t>(Purpose::frame);
    v1::StatsReading reading{uptime.count(),
                             path_figures(snapshot, Path::cached),
                             path_figures(snapshot, Path::lookup),
                             snapshot.blocks_reused[frames],
                             snapshot.blocks_allocated[frames],
                             {}};
    for (const auto& [name, totals] : snapshot.methods.named) {
      // Built-in methods are left out: they carry other calls, which would count twice.
      const auto binding = pipeline_.catalog().find(name);
      if (!binding || !binding->allows(context.caller())) continue;
      reading.methods.push_back(method_figures(name, totals));
      reading.methods.back().streams =
          binding->signature.client_streams || binding->signature.server_streams;
    }
    auto other = method_figures(MethodSeries::other_name, snapshot.methods.unnamed);
    if (other.calls > 0) reading.methods.push_back(std::move(other));
    return reading;
  }

 private:
  const Pipeline& pipeline_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace

void expose_stats(Pipeline& pipeline) {
  if (!pipeline.options().explorer) return;
  pipeline.built_ins().expose(
      "byname.v1.Stats", std::make_shared<Stats>(pipeline),
      Class<Stats>()
          .doc("The figures of the explorer's live view.")
          .def("Read", &Stats::read, concurrent,
               "Counts since the server started: of dispatch as a whole, and of each "
               "method that this caller may use. Bucket i of a timing counts durations "
               "up to 2^i ns that fit no earlier one."));
}

}  // namespace byname::detail
