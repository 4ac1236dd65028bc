#include "metrics/snapshot.hpp"

#include <byname/execution/turn_queue.hpp>
#include <byname/memory/thread_state.hpp>
#include <set>

namespace byname::detail {
namespace {

std::int64_t count_queued(const Pipeline& pipeline) {
  std::size_t queued = pipeline.workers()->backlog() + pipeline.calls_at_gates();
  std::set<const TurnQueue*> counted;
  for (const auto& service : pipeline.catalog().services()) {
    const Pin pin(thread_state(), service->index());
    if (!service->exposed()) continue;
    const TurnQueue& turn = service->turn();
    if (turn.depth() > 0 && counted.insert(&turn).second) queued += turn.depth();
  }
  return static_cast<std::int64_t>(queued);
}

}  // namespace

Snapshot::Snapshot(const Pipeline& pipeline)
    : methods(pipeline.method_series().read()), queued_calls(count_queued(pipeline)) {
  spare_bytes = BlockPool::shared_idle_bytes();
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
    for (std::size_t i = 0; i < refusals.size(); ++i) refusals[i] += lane.refusals[i];
  });
}

}  // namespace byname::detail
