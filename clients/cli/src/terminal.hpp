#pragma once

#include <string>
#include <string_view>

namespace byname::cli {

/// A server's text with its control characters, but for newline and tab, spelled as in JSON, so
/// that it cannot drive the terminal.
std::string printable(std::string_view text);

/// Writes the printable text and a newline to standard output, at once. Throws if that fails.
void print_line(std::string_view text);

}  // namespace byname::cli
