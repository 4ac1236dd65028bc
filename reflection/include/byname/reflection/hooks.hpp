#pragma once

#include <array>
#include <byname/reflection/status.hpp>
#include <cstddef>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <variant>
#include <vector>

// Templates that a program specialises to teach byname about its own, or someone else's, types.

namespace byname {

using Bytes = std::vector<std::byte>;

/// The builder form. Give it `static void describe(Struct<T>&)`, or `describe(Enum<T>&)`.
template <class T>
struct Describe {};

/// Sends `T` as a supported type `W`. Give it `static W to_wire(const T&)` and
/// `static T from_wire(W)`, which throws `std::invalid_argument` to refuse a value.
template <class T>
struct Convert {};

/// Unwraps a result that can stand for a failure. Give it `static Status status(const R&)` and, if
/// a success carries something, `static V value(R&&)`.
template <class R>
struct ResultHook {};

template <>
struct ResultHook<Status> {
  static Status status(const Status& result) { return result; }
};

template <class T>
struct ResultHook<Result<T>> {
  static Status status(const Result<T>& result) { return result.status(); }
  static T value(Result<T>&& result) { return std::move(result).value(); }
};

template <>
struct ResultHook<const char*> {
  static Status status(const char* text) {
    return text != nullptr ? Status() : Status(Code::internal, "the method returned a null string");
  }
  static std::string_view value(const char* text) { return text; }
};

namespace detail {

template <class T>
concept Converted = requires(const T& value) { Convert<T>::to_wire(value); };

template <Converted T>
using WireOf = std::remove_cvref_t<decltype(Convert<T>::to_wire(std::declval<const T&>()))>;

template <class T>
inline constexpr bool starts_from_parts = false;
template <class T>
concept HasInitialValue =
    std::is_default_constructible_v<T> || Converted<T> || starts_from_parts<T>;
template <class A, class B>
inline constexpr bool starts_from_parts<std::pair<A, B>> = HasInitialValue<A> && HasInitialValue<B>;
template <class... T>
inline constexpr bool starts_from_parts<std::tuple<T...>> = (HasInitialValue<T> && ...);
template <class T, std::size_t size>
inline constexpr bool starts_from_parts<std::array<T, size>> = HasInitialValue<T>;
template <class First, class... Rest>
inline constexpr bool starts_from_parts<std::variant<First, Rest...>> = HasInitialValue<First>;

/// A converted type with no default constructor starts as the conversion of an initial wire value,
/// also inside a tuple, an array or a variant.
template <HasInitialValue T>
T initial_value() {
  if constexpr (std::is_default_constructible_v<T>) {
    return T();
  } else if constexpr (Converted<T>) {
    return Convert<T>::from_wire(initial_value<WireOf<T>>());
  } else if constexpr (requires { std::variant_size<T>::value; }) {
    return T(std::in_place_index<0>, initial_value<std::variant_alternative_t<0, T>>());
  } else {
    return []<std::size_t... I>(std::index_sequence<I...>) {
      return T{initial_value<std::tuple_element_t<I, T>>()...};
    }(std::make_index_sequence<std::tuple_size_v<T>>());
  }
}

}  // namespace detail
}  // namespace byname
