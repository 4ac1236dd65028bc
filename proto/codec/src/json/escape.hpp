#pragma once

#include <byname/memory/output.hpp>

namespace byname::json {

/// Appends valid UTF-8 as a quoted JSON string.
void write_quoted(std::string_view text, Output& output);

}  // namespace byname::json
