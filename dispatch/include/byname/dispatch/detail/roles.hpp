#pragma once

#include <algorithm>
#include <byname/reflection/context.hpp>
#include <span>
#include <string>

namespace byname::detail {

/// Whether the caller has every one of `roles`. An anonymous caller is null, and has none.
inline bool holds_roles(const Caller* caller, std::span<const std::string> roles) {
  return std::ranges::all_of(roles, [caller](const std::string& role) {
    return caller != nullptr && std::ranges::count(caller->roles, role) > 0;
  });
}

}  // namespace byname::detail
