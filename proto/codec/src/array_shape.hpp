#pragma once

#include <algorithm>
#include <byname/reflection/array_access.hpp>

namespace byname::detail {

/// A shape as a decoder collects it.
using ArrayShape = std::vector<std::size_t>;

/// An array with no elements need not show its last axes. This adds those that its type has.
inline void complete_empty_shape(Type type, ArrayShape& shape) {
  const std::vector<std::int64_t>& allowed = type.data().shape;
  for (std::size_t axis = shape.size(); axis < allowed.size(); ++axis) {
    shape.push_back(std::max<std::int64_t>(allowed[axis], 0));
  }
  if (shape.empty()) shape.push_back(0);
}

}  // namespace byname::detail
