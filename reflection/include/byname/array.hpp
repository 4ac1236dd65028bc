#pragma once

#include <algorithm>
#include <byname/reflection/array_access.hpp>
#include <byname/reflection/type_of.hpp>

namespace byname {
namespace detail {

template <class T>
concept ArrayElement =
    (Number<T> && !std::is_same_v<T, char>) || OneOf<T, std::complex<float>, std::complex<double>>;

/// The number of elements in the shape. Throws `std::invalid_argument` if no array can have that
/// shape, or if another number is `given`.
std::size_t checked_count(Lengths shape, std::size_t element_size,
                          std::optional<std::size_t> given = {});
[[noreturn]] void refuse_index(Lengths shape, Lengths index);

template <class T>
class ArrayAccessFor;

}  // namespace detail

/// Numbers with a shape of any rank, in row-major order: nested arrays in JSON, and a numpy array
/// in Python. It owns its elements, and copies as a vector does.
template <class T>
class Array {
  static_assert(detail::ArrayElement<T>,
                "byname: an Array holds bool, integers other than char, float, double, or "
                "std::complex of float or double; use a std::vector for other types");

 public:
  using value_type = T;
  using Shape = std::vector<std::size_t>;

  /// Empty, with the shape (0). So is one that has been moved from.
  Array() = default;
  /// Zeros. These throw `std::invalid_argument` if the shape overflows, has over 32 axes, or does
  /// not match the elements.
  explicit Array(Shape shape) {
    allocate(std::move(shape));
    std::fill(begin(), end(), T());
  }
  Array(Shape shape, std::span<const T> elements) {
    allocate(std::move(shape), elements.size());
    std::copy(elements.begin(), elements.end(), begin());
  }
  Array(Shape shape, std::initializer_list<T> elements)
      : Array(std::move(shape), std::span<const T>(elements.begin(), elements.size())) {}

  Array(const Array& other)
      : Array(Shape(other.shape().begin(), other.shape().end()),
              std::span<const T>(other.data(), other.size())) {}
  Array(Array&& other) noexcept { swap(other); }
  Array& operator=(const Array& other) {
    Array(other).swap(*this);
    return *this;
  }
  Array& operator=(Array&& other) noexcept {
    Array(std::move(other)).swap(*this);
    return *this;
  }

  Lengths shape() const {
    static constexpr std::size_t no_elements = 0;
    return elements_ ? Lengths(shape_) : Lengths(&no_elements, 1);
  }
  std::size_t rank() const { return shape().size(); }
  /// Of all the elements. An array of rank 0 has one.
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  T* data() { return elements_.get(); }
  const T* data() const { return elements_.get(); }
  T* begin() { return data(); }
  const T* begin() const { return data(); }
  T* end() { return data() + size_; }
  const T* end() const { return data() + size_; }

  /// By position among all the elements, unchecked.
  T& operator[](std::size_t position) { return data()[position]; }
  const T& operator[](std::size_t position) const { return data()[position]; }
  /// By one index for each axis. A caller chooses the shape, so this checks the rank and the
  /// bounds, and throws `std::out_of_range`.
  T& operator()(std::integral auto... index) { return data()[position_of(index...)]; }
  const T& operator()(std::integral auto... index) const { return data()[position_of(index...)]; }

  bool operator==(const Array& other) const {
    return std::ranges::equal(shape(), other.shape()) && std::equal(begin(), end(), other.begin());
  }

  void swap(Array& other) noexcept {
    shape_.swap(other.shape_);
    elements_.swap(other.elements_);
    std::swap(size_, other.size_);
  }

 private:
  friend class detail::ArrayAccessFor<T>;

  /// Leaves the elements to be written.
  void allocate(Shape shape, std::optional<std::size_t> given = {}) {
    const std::size_t size = detail::checked_count(shape, sizeof(T), given);
    elements_ = std::make_unique_for_overwrite<T[]>(size);
    size_ = size;
    shape_ = std::move(shape);
  }

  std::size_t position_of(auto... parts) const {
    const std::array<std::size_t, sizeof...(parts)> index{static_cast<std::size_t>(parts)...};
    const Lengths lengths = shape();
    if (!std::ranges::equal(index, lengths, std::less())) detail::refuse_index(lengths, index);
    std::size_t position = 0;
    for (std::size_t axis = 0; const std::size_t at : index) {
      position = position * lengths[axis++] + at;
    }
    return position;
  }

  Shape shape_;
  std::unique_ptr<T[]> elements_;
  std::size_t size_ = 0;
};

namespace detail {

template <class T>
class ArrayAccessFor final : public ArrayAccess {
 public:
  Lengths shape(const void* array, LengthRoom& /*room*/) const override {
    return as<Array<T>>(array).shape();
  }
  const void* elements(const void* array) const override { return as<Array<T>>(array).data(); }
  void* reshape(void* array, Lengths shape) const override {
    as<Array<T>>(array).allocate({shape.begin(), shape.end()});
    return as<Array<T>>(array).data();
  }
};

template <class T>
struct Adapter<Array<T>> {
  static void fill(TypeData& data) {
    set_access<ArrayAccessFor<T>>(data, Kind::array);
    data.element = type_of<T>();
  }
};

}  // namespace detail
}  // namespace byname
