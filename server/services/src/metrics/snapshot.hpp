#pragma once

#include <byname/call/method_series.hpp>
#include <byname/call/pipeline.hpp>

namespace byname::detail {

/// Every thread's counters, summed. Those of dispatch and the pools cover the whole process.
struct Snapshot {
  explicit Snapshot(const Pipeline& pipeline);

  /// By `Path`.
  std::array<std::int64_t, 3> dispatches{};
  std::array<HistogramTotals, 3> dispatch_time;
  /// By `Purpose`.
  std::array<std::int64_t, 2> blocks_reused{};
  std::array<std::int64_t, 2> blocks_allocated{};
  std::int64_t spare_bytes = 0;

  MethodReadings methods;
  std::int64_t calls_in_flight = 0;
  std::int64_t queued_calls = 0;
  HistogramTotals queue_time;
  std::int64_t held_bytes = 0;
  std::int64_t connections = 0;
  std::int64_t connections_accepted = 0;
  std::int64_t bytes_received = 0;
  std::int64_t bytes_sent = 0;
  /// By `Refusal`.
  std::array<std::int64_t, refusal_names.size()> refusals{};
};

}  // namespace byname::detail
