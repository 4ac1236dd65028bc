#pragma once

#include <byname/reflection/type.hpp>

namespace byname::detail {

/// Tests `root` and each type within it once, as they travel, and stops at the first match.
bool any_within(Type root, FunctionRef<bool(Type)> matches);

/// Gives a type that has no name of its own one made from its parts, and names those parts.
void name_type(TypeData& data);

}  // namespace byname::detail
