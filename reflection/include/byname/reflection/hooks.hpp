#pragma once

#include <byname/reflection/status.hpp>
#include <cstddef>
#include <string_view>
#include <vector>

// Templates that a program specialises to teach byname about its own, or someone else's, types.

namespace byname {

using Bytes = std::vector<std::byte>;

/// Give it a `static void describe` that takes a `Struct<T>&`, an `Enum<T>&` or an `Object<T>&`.
template <class T>
struct Describe {};

/// Sends `T` as a supported type `W`. Give it `static W to_wire(const T&)` and, unless `T` is only
/// ever a result, `static T from_wire(W)`, which throws `std::invalid_argument` to refuse a value.
template <class T>
struct Convert {};

/// Set it to true for a class that has the interface of a standard container, and holds nothing
/// but its elements. It then travels as that container does.
template <class T>
inline constexpr bool is_container = false;

namespace detail {
/// For byname's own optional headers. `static void fill(TypeData&)` describes a type that nothing
/// else does.
template <class T>
struct Adapter {};
}  // namespace detail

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

}  // namespace byname
