#pragma once

#include <algorithm>
#include <byname/reflection/extras.hpp>
#include <meta>

// What `reflect` reads, written as `[[=byname::doc("..."), =byname::concurrent]]`. Of `def`'s own
// extras, `concurrent`, `nonblocking`, `read_only`, `returns_bytes`, `independent`, `borrowed` and
// `role` mark a method, and `out` and `inout` a parameter.

namespace byname {
namespace detail::reflecting {

struct Doc {
  const char* text;
};
struct Named {
  const char* text;
};
struct Was {
  const char* text;
};
struct Pinned {
  std::uint32_t number;
};
struct Hidden {};
struct Binary {};
struct Flags {};
struct AsObject {};
template <class T>
struct DefaultValue {
  T value;
};

/// A `Role` that can be an annotation, which a `std::string` cannot.
template <std::size_t size>
struct RoleText {
  char name[size];
  operator Role() const { return {name}; }
};

struct Choice {
  bool keeps;
  const char* const* names;
  std::size_t count;
};

consteval Choice choice_of(bool keeps, std::initializer_list<std::string_view> names) {
  std::vector<const char*> kept;
  for (const std::string_view name : names) kept.push_back(std::define_static_string(name));
  return {keeps, std::define_static_array(kept).data(), kept.size()};
}

}  // namespace detail::reflecting

/// On anything that has a name.
consteval auto doc(std::string_view text) {
  return detail::reflecting::Doc{std::define_static_string(text)};
}
/// The name that callers see, in place of the C++ one. Each overload needs its own.
consteval auto named(std::string_view name) {
  return detail::reflecting::Named{std::define_static_string(name)};
}
/// Leaves out a method, a data member or an enumerator.
inline constexpr detail::reflecting::Hidden hidden;

/// On a method, a data member or a whole class.
template <std::size_t size>
constexpr auto role(const char (&name)[size]) {
  detail::reflecting::RoleText<size> text{};
  std::copy_n(name, size, text.name);
  return text;
}

/// On a parameter or a struct's member, as the setters of `arg`.
consteval auto was(std::string_view old_name) {
  return detail::reflecting::Was{std::define_static_string(old_name)};
}
consteval auto number(std::uint32_t pin) { return detail::reflecting::Pinned{pin}; }
inline constexpr detail::reflecting::Binary bytes;

/// A parameter's default, which schemas then show: a number, an enumerator, a string literal, or a
/// lambda that returns any other value.
template <class T>
consteval auto default_value(T value) {
  if constexpr (std::is_same_v<T, const char*>) {
    value = std::define_static_string(std::string_view(value));
  }
  return detail::reflecting::DefaultValue<T>{value};
}

/// On an enum whose values are sets of its enumerators' bits.
inline constexpr detail::reflecting::Flags flags;
/// On a class whose objects stay in the server.
inline constexpr detail::reflecting::AsObject object;

/// Choose a class's members by their C++ names, for a header that cannot be annotated:
/// `reflect<Database, only("get", "put")>()`.
consteval auto only(std::convertible_to<std::string_view> auto... names) {
  return detail::reflecting::choice_of(true, {names...});
}
consteval auto except(std::convertible_to<std::string_view> auto... names) {
  return detail::reflecting::choice_of(false, {names...});
}

}  // namespace byname
