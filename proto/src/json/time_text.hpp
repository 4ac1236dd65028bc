#pragma once

#include <byname/proto/output.hpp>
#include <byname/reflection/scalars.hpp>

// Timestamps as RFC 3339, and durations as seconds with an "s". Neither takes or gives quotes.

namespace byname::json {

std::optional<TimeParts> parse_timestamp(std::string_view text);
std::optional<TimeParts> parse_duration(std::string_view text);

/// In UTC. Both write 0, 3, 6 or 9 digits of a fraction, as protobuf's JSON does.
void write_timestamp(TimeParts time, Output& output);
void write_duration(TimeParts time, Output& output);

}  // namespace byname::json
