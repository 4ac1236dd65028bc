#pragma once

#include <array>
#include <byname/reflection/hooks.hpp>
#include <concepts>
#include <forward_list>
#include <iterator>
#include <string>
#include <tuple>
#include <type_traits>
#include <variant>

// Only the name of std::filesystem::path is needed, and <filesystem> is slow to compile.
#ifdef __GLIBCXX__
#include <bits/fs_fwd.h>
#else
#include <filesystem>
#endif

// Types that travel as other types, and the value that each type starts as.

namespace byname::detail {

/// Like `Convert`, which overrides it, for the types that byname itself converts. Callers see these
/// under the name of their wire type.
template <class T>
struct BuiltinConvert {};

template <class T>
concept HasConvert = requires(const T& value) { Convert<T>::to_wire(value); };
template <class T>
using Conversion = std::conditional_t<HasConvert<T>, Convert<T>, BuiltinConvert<T>>;
template <class T>
concept Converted = requires(const T& value) { Conversion<T>::to_wire(value); };

template <Converted T>
using WireOf = std::remove_cvref_t<decltype(Conversion<T>::to_wire(std::declval<const T&>()))>;

template <class T>
concept HasFromWire =
    Converted<T> && requires(WireOf<T>& wire) { Conversion<T>::from_wire(std::move(wire)); };
template <class T>
concept ConvertedOneWay = Converted<T> && !requires(T& value, WireOf<T>& wire) {
  value = Conversion<T>::from_wire(std::move(wire));
};

/// Throws `std::invalid_argument` for text that the operating system would cut short at a NUL.
void refuse_nul(std::string_view text);

template <std::same_as<std::filesystem::path> Path>
struct BuiltinConvert<Path> {
  static std::string to_wire(const Path& path) { return path.native(); }
  static Path from_wire(std::string text) {
    refuse_nul(text);
    return Path(std::move(text));
  }
};

/// It has no `from_wire`, since nothing would own the text. A method's parameter has a slot that
/// does.
template <>
struct BuiltinConvert<const char*> {
  static std::string_view to_wire(const char* text) {
    ResultHook<const char*>::status(text).check();
    return text;
  }
};

/// A forward_list has no size and no end to add to, so it goes by way of a vector.
template <class T, class Allocator>
  requires std::is_copy_constructible_v<T>
struct BuiltinConvert<std::forward_list<T, Allocator>> {
  using List = std::forward_list<T, Allocator>;
  static std::vector<T> to_wire(const List& list) {
    return std::vector<T>(list.begin(), list.end());
  }
  static List from_wire(std::vector<T> elements) {
    return List(std::move_iterator(elements.begin()), std::move_iterator(elements.end()));
  }
};

/// Stands in a result's slot for a converted type that has no initial value. `Holder` is a pointer
/// or an optional, which the thunk fills before anything reads it.
template <class Holder>
struct Held {
  Holder holder{};
};

template <class Holder>
struct BuiltinConvert<Held<Holder>> {
  using Target = std::remove_cvref_t<decltype(*std::declval<Holder>())>;
  static WireOf<Target> to_wire(const Held<Holder>& held) {
    return Conversion<Target>::to_wire(*held.holder);
  }
};

template <class T>
inline constexpr bool starts_from_parts = false;
template <class T>
concept HasInitialValue =
    std::is_default_constructible_v<T> || HasFromWire<T> || starts_from_parts<T>;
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
  } else if constexpr (HasFromWire<T>) {
    return Conversion<T>::from_wire(initial_value<WireOf<T>>());
  } else if constexpr (requires { std::variant_size<T>::value; }) {
    return T(std::in_place_index<0>, initial_value<std::variant_alternative_t<0, T>>());
  } else {
    return []<std::size_t... I>(std::index_sequence<I...>) {
      return T{initial_value<std::tuple_element_t<I, T>>()...};
    }(std::make_index_sequence<std::tuple_size_v<T>>());
  }
}

}  // namespace byname::detail
