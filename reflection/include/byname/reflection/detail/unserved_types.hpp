#pragma once

#include <boost/mp11/list.hpp>
#include <byname/reflection/detail/listed_types.hpp>
#include <functional>

// Finds the types that cannot travel before any code is compiled for them, so that the advice here
// is the compiler's only error.

namespace byname::detail {

template <class... T>
struct Types {};
template <class List>
inline constexpr bool is_empty_list = std::is_same_v<List, Types<>>;

/// What an optional or a smart pointer holds.
template <class T>
using TargetOf = boost::mp11::mp_front<T>;

/// The types directly within `T`. Members and wire types are checked when their own type is built.
template <class T>
auto parts_of() {
  constexpr Family family = family_of<T>;
  if constexpr (family == Family::optional && !PointerToBase<T>) {
    return Types<TargetOf<T>>();
  } else if constexpr (family == Family::variant || family == Family::tuple) {
    return boost::mp11::mp_rename<T, Types>();
  } else if constexpr (family == Family::map) {
    return Types<typename T::key_type, typename T::mapped_type>();
  } else if constexpr (family == Family::view || family == Family::array ||
                       family == Family::list) {
    return Types<ElementOf<T>>();
  } else {
    return Types<>();
  }
}

/// Stands for a container that is its own element, with no struct between to give it a name.
template <class T>
struct HoldsItself {};

/// `Outer` are the program's own containers around `T`; no others can lead back to themselves.
template <class T, class... Outer>
auto find_unserved() {
  if constexpr (family_of<T> == Family::unlisted) {
    return Types<T>();
  } else if constexpr (family_of<T> == Family::described) {
    return std::conditional_t<std::is_abstract_v<T>, Types<T>, Types<>>();
  } else if constexpr (OneOf<T, Outer...>) {
    return Types<HoldsItself<T>>();
  } else {
    return []<class... Parts>(Types<Parts...>) {
      if constexpr (is_container<T>) {
        return boost::mp11::mp_append<
            Types<>, decltype(find_unserved<std::remove_const_t<Parts>, T, Outer...>())...>();
      } else {
        return boost::mp11::mp_append<
            Types<>, decltype(find_unserved<std::remove_const_t<Parts>, Outer...>())...>();
      }
    }(parts_of<T>());
  }
}

/// `T`, or those of the types within it that cannot travel.
template <class T>
using Unserved = decltype(find_unserved<std::remove_const_t<T>>());
template <class T>
using UnservedOrVoid = Unserved<std::conditional_t<std::is_void_v<T>, std::monostate, T>>;

template <class T>
inline constexpr bool is_served = false;

/// Whether `is_container` is sound advice. It would make a list of a string or a JSON value.
template <class T>
concept LikeContainer =
    container_family<T>() != Family::unlisted && !std::is_same_v<T, typename T::value_type> &&
    !requires(const T& text) { text.c_str(); };

template <class T>
void explain_unserved() {
  if constexpr (std::is_function_v<std::remove_pointer_t<T>> || is_instance<T, std::function>) {
    static_assert(is_served<T>,
                  "byname: a function cannot travel, except as a parameter that is a "
                  "std::function, which calls the caller back");
  } else if constexpr (std::is_pointer_v<T> || std::is_array_v<T> || std::is_reference_v<T> ||
                       std::is_void_v<T>) {
    static_assert(is_served<T>,
                  "byname: this raw pointer, array or reference cannot travel; use a std::string "
                  "for text, a std::vector, std::array or std::span for many values, and a "
                  "std::optional or a smart pointer for one");
  } else if constexpr (!Complete<T>) {
    static_assert(is_served<T>,
                  "byname: this type is declared but not defined here; include its definition, or "
                  "keep it in the object and give callers a number that stands for it");
  } else if constexpr (std::is_abstract_v<T>) {
    static_assert(is_served<T>,
                  "byname: an abstract class cannot travel as a value; describe it as a "
                  "byname::Object, or list its subtypes in a byname::Describe and use a pointer");
  } else if constexpr (std::is_enum_v<T>) {
    static_assert(is_served<T>,
                  "byname: this enum is not described; use BOOST_DESCRIBE_ENUM in the type's own "
                  "namespace, or specialise byname::Describe or byname::Convert for it");
  } else if constexpr (is_instance<T, HoldsItself>) {
    static_assert(is_served<T>,
                  "byname: this container holds itself; make it a member of a described struct, "
                  "or specialise byname::Convert for it instead of byname::is_container");
  } else if constexpr (is_container<T>) {
    static_assert(is_served<T>,
                  "byname: this type lacks the interface of a standard container; specialise "
                  "byname::Convert for it instead of byname::is_container");
  } else if constexpr (requires { typename T::PlainObject; }) {
    static_assert(is_served<T>,
                  "byname: for Eigen's dense types of built-in numbers, include "
                  "<byname/eigen.hpp>; specialise byname::Convert for any other");
  } else if constexpr (requires(const T& json) { json.is_null() && json.is_object(); }) {
    static_assert(is_served<T>,
                  "byname: for free-form JSON, include <byname/nlohmann.hpp> or "
                  "<byname/boost_json.hpp>; specialise byname::Convert for another library's");
  } else if constexpr (LikeContainer<T>) {
    static_assert(is_served<T>,
                  "byname: this container is not supported; if it holds nothing but its elements, "
                  "write `template <> inline constexpr bool byname::is_container<T> = true;`, and "
                  "otherwise specialise byname::Convert for it");
  } else {
    static_assert(is_served<T>,
                  "byname: this type is not supported; specialise byname::Convert to send it as "
                  "one that is, or list its members with BOOST_DESCRIBE_STRUCT in the type's own "
                  "namespace or with byname::Describe");
  }
}

}  // namespace byname::detail
