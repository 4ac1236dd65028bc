#pragma once

#include <byname/reflection/type.hpp>

// What a decoder charges for the values that it makes. Both formats ask here, so that one limit
// admits the same values in each.

namespace byname::detail {

/// About the heap that one more element of a list, entry of a map or content of an optional takes.
/// 0 for other kinds.
std::size_t heap_per_part(Type container);

/// What a variant takes when it is given this alternative's initial value.
std::size_t heap_per_alternative(Type variant, const Field& alternative);

}  // namespace byname::detail
