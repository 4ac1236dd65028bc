#include <fmt/format.h>

#include <algorithm>

#include "array_shape.hpp"
#include "json/reader.hpp"

namespace byname::json {

/// Nested arrays show their shape on the way down to the first number, or to the first array that
/// is empty. All the others must then agree. A complex number is one more axis.
struct Reader::Nesting {
  static constexpr std::size_t unknown = SIZE_MAX;

  Type scalar;
  FunctionRef<bool(Type, Item&, void*)> read_scalar;
  detail::ArrayShape shape{};
  bool has_rank = false;
  StringOutput numbers{};
};

bool Reader::read_array(Type type, Item& item, void* value,
                        FunctionRef<bool(Type, Item&, void*)> read_scalar) {
  Nesting nesting{detail::array_scalar(type), read_scalar};
  const bool needs_brackets = !type.data().shape.empty() || Document::is_null(item);
  if (needs_brackets && Document::lead(item) != '[') return mismatch(type, item);
  if (!read_nested(nesting, item, 0)) return false;
  detail::ArrayShape& shape = nesting.shape;
  if (nesting.numbers.empty()) {
    // `[]` also stands for a matrix of three rows and no columns.
    if (shape.front() == 0 && std::ranges::count(type.data().shape, any_length) > 0) shape.clear();
    detail::complete_empty_shape(type, shape);
  } else if (type.element().kind() == Kind::tuple) {
    if (shape.empty() || shape.back() != 2) {
      return path_.fail("each complex number must be an array of two: [real, imaginary]");
    }
    shape.pop_back();
  }
  if (!admit_shape(type, shape) || !charge(shape.size() * sizeof(std::size_t))) return false;
  detail::assign_rows(type, value, shape, nesting.numbers.data());
  return true;
}

bool Reader::read_nested(Nesting& nesting, Item& item, std::size_t axis) {
  const bool is_array = Document::lead(item) == '[';
  if (!nesting.has_rank && is_array) nesting.shape.push_back(Nesting::unknown);
  if (axis == nesting.shape.size()) {
    nesting.has_rank = true;
    alignas(std::uint64_t) std::array<char, sizeof(std::uint64_t)> number{};
    if (!charge(nesting.scalar.size()) ||
        !nesting.read_scalar(nesting.scalar, item, number.data())) {
      return false;
    }
    nesting.numbers.append({number.data(), nesting.scalar.size()});
    return true;
  }
  const auto like_the_first = [&] {
    return fmt::format("an array of {}, like the first", nesting.shape[axis]);
  };
  if (!is_array) return mismatch(like_the_first(), item);
  std::size_t length = 0;
  const bool read_all = each_index(item, [&](Item& part, std::size_t index) {
    ++length;
    return index < nesting.shape[axis] ? read_nested(nesting, part, axis + 1)
                                       : document_.skip(part);
  });
  if (!read_all) return false;
  nesting.has_rank = true;
  if (nesting.shape[axis] == Nesting::unknown) nesting.shape[axis] = length;
  return length == nesting.shape[axis] ||
         path_.expected(like_the_first(), fmt::format("an array of {}", length));
}

}  // namespace byname::json
