#pragma once

#include <byname/memory/output.hpp>
#include <byname/reflection/scalars.hpp>

// Timestamps as RFC 3339, and durations as seconds with an "s". Neither takes or gives quotes.

namespace byname::json {

enum class TimestampFault : std::uint8_t { none, malformed, no_such_day, no_clock, no_zone };

struct ParsedTimestamp {
  TimestampFault fault = TimestampFault::none;
  TimeParts time = {};
};

/// Also reads what databases and `date` print: a space for the "T" or before the zone, no seconds,
/// a comma before the fraction, and the zones "+01", "+0130" and "UTC".
ParsedTimestamp parse_timestamp(std::string_view text);
std::optional<TimeParts> parse_duration(std::string_view text);
/// Either of those, by its kind.
std::optional<TimeParts> parse_time(Kind kind, std::string_view text);

/// In UTC, and with 0, 3, 6 or 9 digits of a fraction, as protobuf's JSON does.
void write_time(Kind kind, TimeParts time, Output& output);

}  // namespace byname::json
