#pragma once

#include <cstddef>

namespace byname::detail {

/// Copies a row-major matrix so that its columns become rows. An element has 1, 2, 4, 8 or 16
/// bytes, and neither side need be aligned.
void transpose(const void* from, std::size_t rows, std::size_t columns, std::size_t element_size,
               void* to);

}  // namespace byname::detail
