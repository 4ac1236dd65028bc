#include "transpose.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace byname::detail {
namespace {

/// Works through bands of rows, a strip of columns at a time, so that it reads whole cache lines
/// and writes to only a few at once.
template <std::size_t size>
struct Transposition {
  static constexpr std::size_t band = 256;
  static constexpr std::size_t strip = 8;

  const char* from;
  std::size_t rows;
  std::size_t columns;
  char* to;

  [[gnu::flatten]] void run() const {
    for (std::size_t top = 0; top < rows; top += band) {
      const std::size_t bottom = std::min(rows, top + band);
      std::size_t column = 0;
      for (; column + strip <= columns; column += strip) copy_strip(top, bottom, column);
      for (; column < columns; ++column) {
        for (std::size_t row = top; row < bottom; ++row) copy_one(row, column);
      }
    }
  }

  const char* source(std::size_t row, std::size_t column) const {
    return from + (row * columns + column) * size;
  }
  char* target(std::size_t row, std::size_t column) const {
    return to + (column * rows + row) * size;
  }

  void copy_one(std::size_t row, std::size_t column) const {
    std::memcpy(target(row, column), source(row, column), size);
  }

  /// Two rows of two doubles, through vector registers.
  void copy_square(std::size_t row, std::size_t column) const {
    using Pair [[gnu::vector_size(16)]] = std::uint64_t;
    Pair upper;
    Pair lower;
    std::memcpy(&upper, source(row, column), sizeof upper);
    std::memcpy(&lower, source(row + 1, column), sizeof lower);
    const Pair left{upper[0], lower[0]};
    const Pair right{upper[1], lower[1]};
    std::memcpy(target(row, column), &left, sizeof left);
    std::memcpy(target(row, column + 1), &right, sizeof right);
  }

  void copy_strip(std::size_t row, std::size_t bottom, std::size_t column) const {
    if constexpr (size == 8) {
      for (; row + 2 <= bottom; row += 2) {
#pragma GCC unroll 4
        for (std::size_t i = 0; i < strip; i += 2) copy_square(row, column + i);
      }
    }
    for (; row < bottom; ++row) {
#pragma GCC unroll 8
      for (std::size_t i = 0; i < strip; ++i) copy_one(row, column + i);
    }
  }
};

}  // namespace

void transpose(const void* from, std::size_t rows, std::size_t columns, std::size_t element_size,
               void* to) {
  const auto* source = static_cast<const char*>(from);
  auto* target = static_cast<char*>(to);
  if (rows <= 1 || columns <= 1) {
    std::copy_n(source, rows * columns * element_size, target);
    return;
  }
  switch (element_size) {
    case 1: return Transposition<1>{source, rows, columns, target}.run();
    case 2: return Transposition<2>{source, rows, columns, target}.run();
    case 4: return Transposition<4>{source, rows, columns, target}.run();
    case 8: return Transposition<8>{source, rows, columns, target}.run();
    default: return Transposition<16>{source, rows, columns, target}.run();
  }
}

}  // namespace byname::detail
