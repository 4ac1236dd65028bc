#include <fmt/ranges.h>

#include <algorithm>
#include <byname/array.hpp>
#include <numeric>

#include "transpose.hpp"

namespace byname::detail {

ArrayRows::ArrayRows(Type type, const void* array)
    : shape_(type.access<ArrayAccess>().shape(array, room_)),
      elements_(static_cast<const char*>(type.access<ArrayAccess>().elements(array))),
      element_size_(type.element().size()),
      bytes_(element_count(shape_) * element_size_),
      is_column_major_(type.access<ArrayAccess>().is_column_major()) {}

void ArrayRows::copy_to(void* rows) const {
  if (is_column_major_) return transpose(elements_, shape_[1], shape_[0], element_size_, rows);
  std::copy_n(elements_, bytes_, static_cast<char*>(rows));
}

const char* ArrayRows::data() {
  if (!is_column_major_) return elements_;
  copy_ = std::make_unique_for_overwrite<char[]>(bytes_);
  copy_to(copy_.get());
  return copy_.get();
}

void assign_rows(Type type, void* array, Lengths shape, const void* rows) {
  const auto& access = type.access<ArrayAccess>();
  const std::size_t size = type.element().size();
  void* elements = access.reshape(array, shape);
  if (access.is_column_major()) return transpose(rows, shape[0], shape[1], size, elements);
  std::copy_n(static_cast<const char*>(rows), element_count(shape) * size,
              static_cast<char*>(elements));
}

std::optional<std::size_t> extent_in_bytes(Lengths shape, std::size_t element_size) {
  auto bytes = static_cast<std::ptrdiff_t>(element_size);
  for (const std::size_t length : shape) {
    if (length > 0 && __builtin_mul_overflow(bytes, length, &bytes)) return std::nullopt;
  }
  return bytes;
}

std::size_t element_count(Lengths shape) {
  return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies());
}

std::string shape_text(Lengths shape) { return fmt::format("({})", fmt::join(shape, ", ")); }

namespace {

std::string size_mistake(Lengths shape, std::size_t element_size) {
  if (shape.size() > max_rank) return fmt::format("an array has at most {} axes", max_rank);
  if (extent_in_bytes(shape, element_size)) return {};
  return fmt::format("no array can be as large as the shape {}", shape_text(shape));
}

}  // namespace

std::string shape_mistake(Type type, Lengths shape) {
  std::string mistake = size_mistake(shape, type.element().size());
  const std::vector<std::int64_t>& allowed = type.data().shape;
  if (!mistake.empty() || allowed.empty()) return mistake;
  const auto fits = [](std::int64_t wanted, std::size_t length) {
    return wanted == any_length || std::cmp_equal(wanted, length);
  };
  if (!std::ranges::equal(allowed, shape, fits)) {
    return fmt::format("expected {}, got the shape {}", type.name(), shape_text(shape));
  }
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (const std::size_t most = type.access<ArrayAccess>().longest(axis); shape[axis] > most) {
      return fmt::format("expected at most {} along axis {}, got the shape {}", most, axis,
                         shape_text(shape));
    }
  }
  return {};
}

std::size_t checked_count(Lengths shape, std::size_t element_size,
                          std::optional<std::size_t> given) {
  if (const std::string mistake = size_mistake(shape, element_size); !mistake.empty()) {
    throw std::invalid_argument(mistake);
  }
  const std::size_t count = element_count(shape);
  if (given.value_or(count) == count) return count;
  throw std::invalid_argument(
      fmt::format("the shape {} has {} elements, not {}", shape_text(shape), count, *given));
}

void refuse_index(Lengths shape, Lengths index) {
  throw std::out_of_range(
      fmt::format("the index {} is outside the shape {}", shape_text(index), shape_text(shape)));
}

}  // namespace byname::detail
