#pragma once

#include <array>
#include <byname/reflection/type.hpp>
#include <optional>

// Kind `array`: a block of numbers with a shape. `Type::element()` is a bool, a number, or the
// tuple of a complex number, and `TypeData::shape` says which shapes the type allows.

namespace byname {

inline constexpr std::size_t max_rank = 32;
/// In `TypeData::shape`, an axis that may have any length.
inline constexpr std::int64_t any_length = -1;

/// The length of each axis, outermost first.
using Lengths = std::span<const std::size_t>;

class ArrayAccess : public Access {
 public:
  using LengthRoom = std::array<std::size_t, 2>;

  /// An array that does not keep its lengths side by side puts them in `room`.
  virtual Lengths shape(const void* array, LengthRoom& room) const = 0;
  virtual const void* elements(const void* array) const = 0;
  /// Takes a shape that its type allows, and returns the elements, which must all be written.
  virtual void* reshape(void* array, Lengths shape) const = 0;
  /// Whether the elements lie column by column. The rank is then 2.
  virtual bool is_column_major() const { return false; }
  /// The most that an axis of `any_length` can hold.
  virtual std::size_t longest(std::size_t /*axis*/) const { return PTRDIFF_MAX; }
};

namespace detail {

/// One array's value, as it travels: its shape and its elements in row-major order.
class ArrayRows {
 public:
  ArrayRows(Type type, const void* array);
  ArrayRows(const ArrayRows&) = delete;
  ArrayRows& operator=(const ArrayRows&) = delete;

  Lengths shape() const { return shape_; }
  std::size_t size_in_bytes() const { return bytes_; }
  void copy_to(void* rows) const;
  /// In the array itself, or else in a copy that lasts as long as this does.
  const char* data();

 private:
  ArrayAccess::LengthRoom room_{};
  Lengths shape_;
  const char* elements_;
  std::size_t element_size_;
  std::size_t bytes_;
  bool is_column_major_;
  std::unique_ptr<char[]> copy_;
};

/// Gives the array a shape that its type allows, and copies the elements from `rows`, which need
/// not be aligned.
void assign_rows(Type type, void* array, Lengths shape, const void* rows);

/// The bytes that the elements would take if each empty axis had the length 1; nothing if no
/// array can be that large.
std::optional<std::size_t> extent_in_bytes(Lengths shape, std::size_t element_size);
/// For a shape that has an `extent_in_bytes`.
std::size_t element_count(Lengths shape);
/// Why an array of this type cannot have the shape, or nothing.
std::string shape_mistake(Type type, Lengths shape);
/// `(2, 3)`
std::string shape_text(Lengths shape);

/// The bool or number that an element is; or that it has two of, if it is complex.
inline Type array_scalar(Type array) {
  const Type element = array.element();
  return element.kind() == Kind::tuple ? element.fields()[0].type : element;
}

}  // namespace detail
}  // namespace byname
