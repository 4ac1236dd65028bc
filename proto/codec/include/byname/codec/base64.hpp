#pragma once

#include <byname/memory/output.hpp>
#include <optional>

namespace byname {

/// The standard alphabet, padded.
void write_base64(std::string_view bytes, Output& output);

/// The room that `read_base64` needs for this text.
constexpr std::size_t base64_room(std::string_view text) { return (text.size() + 3) / 4 * 3; }

/// Reads the standard or the URL-safe alphabet, padded or not, and wrapped into lines or not.
/// Returns the bytes, which start at `room`; or nothing if the text is not base64.
std::optional<std::string_view> read_base64(std::string_view text, char* room);

}  // namespace byname
