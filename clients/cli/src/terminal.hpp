#pragma once

#include <string_view>

// These spell control characters, but for newline and tab, as JSON does, so that a server's text
// cannot drive the terminal.

namespace byname::cli {

/// Writes the text and a newline to standard output, at once. Throws if that fails.
void print_line(std::string_view text);

/// Writes the command's name, the text and a newline to standard error.
void print_complaint(std::string_view text);

}  // namespace byname::cli
