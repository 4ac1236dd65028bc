#pragma once

#include <byname/memory/counters.hpp>
#include <byname/reflection/status.hpp>

namespace byname::detail {

/// Why a connection or a call was turned away.
enum class Refusal : std::uint8_t {
  connections,
  streams,
  queued_calls,
  held_bytes,
  header_bytes,
  message_bytes,
  idle_peer,
  stalled_peer,
  unauthenticated,
  tls,
};
inline constexpr std::array<std::string_view, 10> refusal_names{
    "connections",   "streams",   "queued_calls", "held_bytes",      "header_bytes",
    "message_bytes", "idle_peer", "stalled_peer", "unauthenticated", "tls"};

/// One method's figures on one lane.
struct MethodStats {
  std::array<Counter, code_count> calls;
  Histogram call_time;
  Histogram invoke_time;
};

/// What one lane counts. The lane writes; scrapes read.
struct LaneStats {
  Counter calls_in_flight;
  Counter held_bytes;
  Counter connections;
  Counter connections_accepted;
  Counter bytes_received;
  Counter bytes_sent;
  std::array<std::atomic<std::int64_t>, refusal_names.size()> refusals{};
  Histogram queue_time;

  /// From any thread.
  void refused(Refusal cause) { ++refusals[static_cast<std::size_t>(cause)]; }
};

}  // namespace byname::detail
