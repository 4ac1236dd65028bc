#pragma once

// Sends Eigen's dense types as arrays: a vector with one axis, and any other matrix with two.

#include <Eigen/Core>
#include <byname/array.hpp>
#include <byname/reflection/detail/thunk.hpp>

namespace byname::detail {

/// Of Eigen's dense types, those whose scalars can travel.
template <class T>
concept EigenDense =
    requires { typename T::PlainObject; } && ArrayElement<typename T::Scalar> &&
    requires(const T* value) { []<class Derived>(const Eigen::DenseBase<Derived>*) {}(value); };
/// An `Eigen::Matrix` or an `Eigen::Array`, which owns its elements.
template <class T>
concept EigenPlain = EigenDense<T> && std::is_base_of_v<Eigen::PlainObjectBase<T>, T>;

/// What an expression or a view evaluates to.
template <class T>
using Evaluated = std::remove_const_t<typename T::PlainObject>;
template <class T>
concept EigenExpression = EigenDense<T> && !std::is_base_of_v<Evaluated<T>, T> && !EigenPlain<T>;

template <class Matrix>
class EigenAccess final : public ArrayAccess {
 public:
  static constexpr bool is_vector =
      Matrix::RowsAtCompileTime == 1 || Matrix::ColsAtCompileTime == 1;

  Lengths shape(const void* array, LengthRoom& room) const override {
    const auto& matrix = as<Matrix>(array);
    room = {static_cast<std::size_t>(is_vector ? matrix.size() : matrix.rows()),
            static_cast<std::size_t>(matrix.cols())};
    return {room.data(), is_vector ? 1U : 2U};
  }
  const void* elements(const void* array) const override { return as<Matrix>(array).data(); }
  void* reshape(void* array, Lengths shape) const override {
    if constexpr (is_vector) {
      as<Matrix>(array).resize(static_cast<Eigen::Index>(shape[0]));
    } else {
      as<Matrix>(array).resize(static_cast<Eigen::Index>(shape[0]),
                               static_cast<Eigen::Index>(shape[1]));
    }
    return as<Matrix>(array).data();
  }
  bool is_column_major() const override { return !is_vector && !Matrix::IsRowMajor; }
  std::size_t longest(std::size_t axis) const override {
    const std::array<int, 2> most{
        is_vector ? int{Matrix::MaxSizeAtCompileTime} : int{Matrix::MaxRowsAtCompileTime},
        int{Matrix::MaxColsAtCompileTime}};
    return most[axis] == Eigen::Dynamic ? PTRDIFF_MAX : most[axis];
  }
};

template <EigenPlain Matrix>
struct Adapter<Matrix> {
  static_assert(Eigen::Dynamic == any_length);

  static void fill(TypeData& data) {
    set_access<EigenAccess<Matrix>>(data, Kind::array);
    data.element = type_of<typename Matrix::Scalar>();
    if constexpr (EigenAccess<Matrix>::is_vector) {
      data.shape = {std::int64_t{Matrix::SizeAtCompileTime}};
    } else {
      data.shape = {std::int64_t{Matrix::RowsAtCompileTime},
                    std::int64_t{Matrix::ColsAtCompileTime}};
    }
    data.starts_undefined = Matrix::SizeAtCompileTime > 0;
    data.construct = [](const TypeData&, void* at) { (::new (at) Matrix)->setZero(); };
  }
};

/// For a client's argument, a stream's item, or an expression within a result.
template <EigenExpression Lazy>
struct BuiltinConvert<Lazy> {
  /// Assigning one would write to the matrix that it looks at, or not compile.
  static constexpr bool is_expression = true;
  static Evaluated<Lazy> to_wire(const Lazy& value) { return value; }
};

/// An expression is evaluated as the method returns, while the object still has its turn.
template <NeedsHolding R>
  requires EigenExpression<std::remove_cvref_t<R>> && (!HasConvert<std::remove_cvref_t<R>>)
struct Returns<R> {
  using Value = Evaluated<std::remove_cvref_t<R>>;
  static constexpr bool coroutine = false;
  static constexpr bool plain = false;

  static void store(const std::remove_cvref_t<R>& value, Invocation& invocation) {
    as<Value>(invocation.result) = value;
  }
};

/// The matrix, const or not, that a `Ref` or a `Map` looks at.
template <class View>
struct EigenView {};
template <class Matrix, int options, class Stride>
struct EigenView<Eigen::Ref<Matrix, options, Stride>> {
  using Target = Matrix;
  static Eigen::Ref<Matrix, options, Stride> of(Matrix& matrix) { return matrix; }
};
template <class Matrix, int options, class Stride>
struct EigenView<Eigen::Map<Matrix, options, Stride>> {
  using Target = Matrix;
  static Eigen::Map<Matrix, options, Stride> of(Matrix& matrix) {
    static_assert(Stride::InnerStrideAtCompileTime <= 1 && Stride::OuterStrideAtCompileTime <= 0,
                  "byname: an argument's elements lie side by side, so its Eigen::Map cannot have "
                  "a fixed stride");
    static_assert(
        options <= EIGEN_MAX_ALIGN_BYTES &&
            (Matrix::MaxSizeAtCompileTime == Eigen::Dynamic || options <= alignof(Matrix)),
        "byname: an argument is not as aligned as this Eigen::Map demands");
    const auto stride = [](int fixed, Eigen::Index actual) {
      return fixed == Eigen::Dynamic ? actual : fixed;
    };
    const Eigen::Index outer = stride(Stride::OuterStrideAtCompileTime, matrix.outerStride());
    const Eigen::Index inner = stride(Stride::InnerStrideAtCompileTime, 1);
    if constexpr (std::is_constructible_v<Stride, Eigen::Index, Eigen::Index>) {
      return {matrix.data(), matrix.rows(), matrix.cols(), Stride(outer, inner)};
    } else {
      // An InnerStride or an OuterStride, whose other stride is 0.
      return {matrix.data(), matrix.rows(), matrix.cols(), Stride(outer + inner)};
    }
  }
};

template <class P>
using ViewedBy = typename EigenView<std::remove_cvref_t<P>>::Target;

/// The slot of a `Ref` or a `Map` holds the matrix. One that can write is marked as a non-const
/// reference is, with `inout` or `out`.
template <class P>
  requires EigenPlain<std::remove_const_t<ViewedBy<P>>> && (!HasConvert<std::remove_cvref_t<P>>)
struct ParameterTraits<P> : ParameterTraits<ViewedBy<P>&> {
  using View = std::remove_cvref_t<P>;
  static constexpr bool only_read = false;
  static constexpr bool refers_to_temporary = std::is_reference_v<P>;

  /// The result may be an expression that refers to the view. In the Itanium ABI, an argument that
  /// has a destructor lasts to the end of its caller's statement, in which the result is stored.
  struct Lent {
    View view;
    ~Lent() {}
    operator P&&() { return static_cast<P&&>(view); }
  };

  static Lent fetch(Invocation& invocation, std::size_t position) {
    return {EigenView<View>::of(as<ViewedBy<P>>(invocation.slots[position]))};
  }
};

}  // namespace byname::detail
