#pragma once

#include <byname/reflection/type.hpp>

namespace byname::detail {

/// Sets `same_as` if another shared library has made this type already. Call it once, when the type
/// has its name and before other threads can see it.
void settle_identity(TypeData& data);

}  // namespace byname::detail
