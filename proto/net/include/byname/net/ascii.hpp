#pragma once

#include <algorithm>
#include <byname/reflection/names.hpp>
#include <string_view>

// HTTP ignores the case of ASCII letters in names, whatever the program's locale.

namespace byname::detail {

constexpr bool same_ignoring_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, lower, lower);
}

}  // namespace byname::detail
