#pragma once

#include <byname/memory/output.hpp>

namespace byname {

/// Appends any text as a quoted JSON string. Bytes that are not UTF-8 become U+FFFD, so this is for
/// messages to people: a codec refuses such a value instead.
void write_json_string(std::string_view text, Output& output);

}  // namespace byname
