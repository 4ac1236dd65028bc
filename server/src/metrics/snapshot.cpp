#include "metrics/snapshot.hpp"

#include <byname/dispatch/thread_state.hpp>
#include <byname/dispatch/turn_queue.hpp>
#include <numeric>
#include <set>

namespace byname::detail {
namespace {

template <std::size_t size>
void add_each(std::array<std::int64_t, size>& totals, const std::array<Counter, size>& counters) {
  for (std::size_t i = 0; i < size; ++i) totals[i] += counters[i].get();
}

std::int64_t count_queued(const Pipeline& pipeline) {
  std::size_t queued = pipeline.workers()->backlog() + pipeline.calls_at_gates();
  std::set<const TurnQueue*> counted;
  for (const auto& service : pipeline.catalog().services()) {
    const Pin pin(thread_state(), service->index());
    if (service->exposed() && counted.insert(&service->turn()).second) {
      queued += service->turn().depth();
    }
  }
  return static_cast<std::int64_t>(queued);
}

}  // namespace

void HistogramTotals::add(const Histogram& histogram) {
  add_each(buckets, histogram.buckets);
  total_nanos += histogram.total_nanos.get();
}

std::int64_t HistogramTotals::count() const { return std::reduce(buckets.begin(), buckets.end()); }

Snapshot::Snapshot(const Pipeline& pipeline) : queued_calls(count_queued(pipeline)) {
  for_each_thread_state([this](const ThreadState& thread) {
    add_each(dispatches, thread.dispatches);
    for (std::size_t i = 0; i < dispatch_time.size(); ++i) {
      dispatch_time[i].add(thread.dispatch_time[i]);
    }
    add_each(blocks_reused, thread.pool.reused);
    add_each(blocks_allocated, thread.pool.allocated);
    spare_bytes += thread.pool.idle_bytes();
  });
  pipeline.for_each_lane_stats([this](LaneStats& lane) {
    calls_in_flight += lane.calls_in_flight.get();
    queue_time.add(lane.queue_time);
    held_bytes += lane.held_bytes.get();
    connections += lane.connections.get();
    connections_accepted += lane.connections_accepted.get();
    bytes_received += lane.bytes_received.get();
    bytes_sent += lane.bytes_sent.get();
    add_each(refusals, lane.refusals);
    const std::lock_guard lock(lane.methods_mutex);
    for (const auto& [name, stats] : lane.methods) {
      MethodTotals& totals = methods[name];
      add_each(totals.calls, stats->calls);
      totals.call_time.add(stats->call_time);
      totals.invoke_time.add(stats->invoke_time);
    }
  });
  std::erase_if(methods, [&pipeline](const auto& entry) { return !pipeline.find(entry.first); });
}

}  // namespace byname::detail
