#pragma once

#include <byname/reflection/type.hpp>

namespace byname::detail {

/// Gives a type that has no name of its own one made from its parts, and names those parts.
void name_type(TypeData& data);

}  // namespace byname::detail
