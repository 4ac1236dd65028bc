#pragma once

#include <byname/reflection/type.hpp>

namespace byname::detail {

/// The type of a map's keys or a set's elements, if a floating-point number can lie within one;
/// otherwise no type.
Type float_keys_of(Type container);

}  // namespace byname::detail
