#pragma once

#include <string>
#include <string_view>

// A server's words as TypeScript source. Whatever they hold, they stay text.

namespace byname::cli::typescript {

std::string literal(std::string_view text);

/// A member's name, in quotes if it needs them.
std::string member_key(std::string_view name);

/// A comment that editors show, with its newline; or nothing if `doc` is empty.
std::string doc_comment(std::string_view doc);

/// Lines that each end in a newline, indented within braces.
std::string braced(std::string_view lines);

}  // namespace byname::cli::typescript
