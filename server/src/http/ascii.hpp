#pragma once

#include <algorithm>
#include <string_view>

// HTTP ignores the case of ASCII letters in names, whatever the program's locale.

namespace byname::detail {

constexpr char lower_case(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }

constexpr bool same_ignoring_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, lower_case, lower_case);
}

}  // namespace byname::detail
