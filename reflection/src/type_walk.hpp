#pragma once

#include <byname/reflection/type.hpp>

namespace byname::detail {

/// Tests `root` and each type within it once, as they travel, and stops at the first match.
bool any_within(Type root, FunctionRef<bool(Type)> matches);

/// A struct that holds something but describes no members, so nothing can copy or compare it.
inline bool is_opaque(Type type) {
  return type.kind() == Kind::structure && type.fields().empty() && type.size() > 1;
}

/// A constant equal to the bool at `address`, which may be a temporary of a vector<bool>.
inline const void* lasting_bool(const void* address) {
  static constexpr bool no = false;
  static constexpr bool yes = true;
  return *static_cast<const bool*>(address) ? &yes : &no;
}

}  // namespace byname::detail
