#include <algorithm>
#include <byname/call/budget/budget.hpp>
#include <numeric>

namespace byname::detail {
namespace {

constexpr std::string_view overload_prefix = "the server is overloaded: ";

/// What a client that obeys flow control can make the server hold without being given room: each
/// stream's records and narrowest window, and what was on its way before the windows narrowed.
std::int64_t unasked_bytes(const Options& options) {
  constexpr std::size_t in_flight = std::size_t{32} << 20U;
  const std::size_t calls = std::max(options.max_streams, most_calls_per_connection);
  return static_cast<std::int64_t>(calls * 2 * small_message_bytes + in_flight +
                                   options.max_message_bytes);
}

}  // namespace

Budget::Budget(const Options& options)
    : limit(static_cast<std::int64_t>(
          std::clamp<std::size_t>(options.max_held_bytes, 8, INT64_MAX / 4))),
      half(limit / 2),
      share(half / 2),
      object_limit(half - half / 4),
      excess_limit(half + unasked_bytes(options)),
      jam_time(Clock::duration(options.stall_timeout) / 5) {}

std::int64_t Budget::total() const {
  return std::accumulate(held_.begin(), held_.end(), std::int64_t{0});
}

bool Budget::starved(Clock::time_point now) const {
  return starved_at_.load(std::memory_order_relaxed) > now - std::chrono::seconds(1);
}

Status overload(std::string_view reason) {
  return {Code::resource_exhausted, std::string(overload_prefix).append(reason)};
}

bool is_overload(const Status& status) {
  return status.code() == Code::resource_exhausted && status.message().starts_with(overload_prefix);
}

Status reader_in_the_way() {
  return {Code::resource_exhausted,
          "the caller read nothing for --stall-timeout while other calls waited for its memory"};
}

Status out_of_memory() {
  return {Code::resource_exhausted, "the server could not allocate memory for this call"};
}

}  // namespace byname::detail
