#include "metrics/families.hpp"

#include <byname/call/objects/object_table.hpp>
#include <byname/execution/log.hpp>
#include <cmath>

#include "metrics/process.hpp"

namespace byname::detail {
namespace {

using prometheus::MetricType;
using Labels = std::vector<prometheus::ClientMetric::Label>;

/// Which of the doubling buckets a histogram shows: those whose bounds are 2^i ns for i from
/// `first` to `last` in steps.
struct Buckets {
  std::size_t first;
  std::size_t last;
  std::size_t step;
};
constexpr Buckets dispatch_buckets{2, 22, 1};
constexpr Buckets invoke_buckets{4, 36, 2};
constexpr Buckets call_buckets{10, 36, 1};

class Families {
 public:
  std::vector<prometheus::MetricFamily> all;

  Families& open(MetricType type, std::string name, std::string help) {
    all.push_back({std::move(name), std::move(help), type, {}});
    return *this;
  }
  Families& counter(std::string name, std::string help) {
    return open(MetricType::Counter, std::move(name), std::move(help));
  }
  Families& gauge(std::string name, std::string help) {
    return open(MetricType::Gauge, std::move(name), std::move(help));
  }
  Families& histogram(std::string name, std::string help) {
    return open(MetricType::Histogram, std::move(name), std::move(help));
  }

  /// Adds a series to the family that was opened last.
  template <class Number>
  Families& add(Number value, Labels labels = {}) {
    prometheus::ClientMetric& metric = all.back().metric.emplace_back();
    metric.label = std::move(labels);
    metric.counter.value = metric.gauge.value = static_cast<double>(value);
    return *this;
  }
  void add(const HistogramTotals& totals, Buckets shown, Labels labels = {}) {
    auto& histogram = add(0, std::move(labels)).all.back().metric.back().histogram;
    for (std::size_t i = 0; i < totals.buckets.size(); ++i) {
      histogram.sample_count += totals.buckets[i];
      if (i >= shown.first && i <= shown.last && (i - shown.first) % shown.step == 0) {
        histogram.bucket.push_back(
            {histogram.sample_count, std::ldexp(1, static_cast<int>(i)) / 1e9});
      }
    }
    histogram.bucket.push_back({histogram.sample_count, HUGE_VAL});
    histogram.sample_sum = static_cast<double>(totals.total_nanos) / 1e9;
  }
};

void add_dispatch(Families& out, const Snapshot& now) {
  const std::array<std::string, 3> paths{"cached", "lookup", "miss"};
  out.counter("byname_dispatches_total", "Calls by how their method was found.");
  for (std::size_t i = 0; i < paths.size(); ++i) out.add(now.dispatches[i], {{"path", paths[i]}});
  out.histogram("byname_dispatch_seconds",
                "From name or id in hand to a leased frame. Cached calls are sampled.");
  for (std::size_t i = 0; i < paths.size(); ++i) {
    out.add(now.dispatch_time[i], dispatch_buckets, {{"path", paths[i]}});
  }
  const std::array<std::string, 2> purposes{"frame", "buffer"};
  for (std::size_t i = 0; i < purposes.size(); ++i) {
    out.counter("byname_" + purposes[i] + "_leases_total", "Leases by where the memory came from.")
        .add(now.blocks_reused[i], {{"source", "pool"}})
        .add(now.blocks_allocated[i], {{"source", "heap"}});
  }
  out.gauge("byname_pool_bytes", "Spare memory in the pools.").add(now.spare_bytes);
  out.gauge("byname_layouts", "Distinct frame layouts.").add(Layout::count());
}

void add_calls(Families& out, const std::string& method, const MethodTotals& totals) {
  for (std::size_t code = 0; code < code_count; ++code) {
    if (code != 0 && totals.calls[code] == 0) continue;
    out.add(totals.calls[code],
            {{"method", method}, {"code", std::string(code_name(static_cast<Code>(code)))}});
  }
}

void add_methods(Families& out, MethodReadings now) {
  if (now.other.call_time.total_nanos > 0) now.named.emplace(MethodSeries::other_name, now.other);
  out.counter("byname_calls_total", "Finished calls by method and gRPC code.");
  for (const auto& [name, method] : now.named) add_calls(out, name, method);
  out.histogram("byname_call_seconds", "From the request read to the reply encoded.");
  for (const auto& [name, method] : now.named) {
    if (method.own_histograms) out.add(method.call_time, call_buckets, {{"method", name}});
  }
  out.histogram("byname_invoke_seconds", "The thunk and the method itself, sampled.");
  for (const auto& [name, method] : now.named) {
    if (method.own_histograms) out.add(method.invoke_time, invoke_buckets, {{"method", name}});
  }
}

void add_load(Families& out, const Snapshot& now, const Pipeline& pipeline) {
  out.gauge("byname_calls_in_flight", "Calls accepted and not yet over.").add(now.calls_in_flight);
  out.gauge("byname_queued_calls", "Calls waiting for a turn or a worker.").add(now.queued_calls);
  out.histogram("byname_queue_seconds", "From the request read to its method's start, sampled.")
      .add(now.queue_time, call_buckets);
  out.gauge("byname_workers", "Worker threads.").add(pipeline.workers()->thread_count());
  out.gauge("byname_held_bytes", "Memory held by requests and replies.").add(now.held_bytes);
  out.counter("byname_refusals_total", "Connections and calls turned away, by cause.");
  for (std::size_t i = 0; i < refusal_names.size(); ++i) {
    out.add(now.refusals[i], {{"cause", std::string(refusal_names[i])}});
  }
  out.gauge("byname_connections", "Open connections.").add(now.connections);
  out.counter("byname_connections_accepted_total", "Connections accepted.")
      .add(now.connections_accepted);
  out.counter("byname_received_bytes_total", "Bytes read from callers.").add(now.bytes_received);
  out.counter("byname_sent_bytes_total", "Bytes written to callers.").add(now.bytes_sent);
  out.gauge("byname_ready", "1, or 0 once the server drains.").add(pipeline.ready());
}

void add_objects(Families& out, const ObjectCounts& now) {
  out.gauge("byname_objects", "Objects that were sent as references and are still held, by class.");
  for (const auto& [name, alive] : now.alive) out.add(alive, {{"class", name}});
  out.counter("byname_object_releases_total", "References that have ended, by cause.");
  for (std::size_t i = 0; i < release_cause_names.size(); ++i) {
    out.add(now.releases[i], {{"cause", std::string(release_cause_names[i])}});
  }
}

void add_process(Families& out) {
  const ProcessFigures process = ProcessFigures::read();
  out.counter("process_cpu_seconds_total", "User and system CPU time.").add(process.cpu_seconds);
  out.gauge("process_resident_memory_bytes", "Resident memory.").add(process.resident_bytes);
  out.gauge("process_threads", "Threads.").add(process.threads);
  out.gauge("process_open_fds", "Open file descriptors.").add(process.open_descriptors);
  out.gauge("process_max_fds", "The limit on file descriptors.").add(process.max_descriptors);
  out.gauge("process_start_time_seconds", "When the process started, since the Unix epoch.")
      .add(process.start_time_seconds);
  out.counter("byname_log_lines_dropped_total", "Log lines that standard error had no room for.")
      .add(dropped_log_lines());
  out.gauge("byname_build_info", "Always 1; the labels say what was built.")
      .add(1, {{"version", BYNAME_VERSION}, {"compiler", __VERSION__}});
}

}  // namespace

std::vector<prometheus::MetricFamily> server_families(const Snapshot& now,
                                                      const Pipeline& pipeline) {
  Families out;
  add_methods(out, now.methods);
  add_load(out, now, pipeline);
  add_objects(out, pipeline.objects().counts());
  return std::move(out.all);
}

std::vector<prometheus::MetricFamily> process_families(const Snapshot& now) {
  Families out;
  add_dispatch(out, now);
  add_process(out);
  return std::move(out.all);
}

}  // namespace byname::detail
