#pragma once

#include <byname/reflection/type.hpp>

namespace byname::detail {

/// About the heap that a type's initial value holds, in members' long texts and in deques, which
/// allocate even when empty. A decoder counts it for each value that it makes.
std::size_t initial_heap(Type type);

}  // namespace byname::detail
