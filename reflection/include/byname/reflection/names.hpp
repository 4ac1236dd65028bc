#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace byname {

/// Numbers from here up come from names; lower ones are pinned or count unnamed parts.
inline constexpr std::uint32_t first_hashed_number = 20000;

/// The protobuf field number of a parameter or member. Stored stubs rely on it: never change it.
constexpr std::uint32_t number_from_name(std::string_view name) {
  std::uint32_t hash = 2166136261U;
  for (const char c : name) hash = (hash ^ static_cast<unsigned char>(c)) * 16777619U;
  return first_hashed_number + hash % 242144U;
}

/// A letter or underscore, then letters, digits and underscores.
bool is_identifier(std::string_view name);

/// One or more identifiers joined by dots.
bool is_dotted_name(std::string_view name);

namespace detail {

constexpr char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
/// Protobuf takes names that differ only in case and underscores for the same.
std::string folded(std::string_view name);

}  // namespace detail

/// A caller's text made safe for a message: quoted, escaped, valid UTF-8, and cut if long.
/// It is an object so that argument-dependent lookup cannot find `std::quoted` in its place.
inline constexpr struct Quote {
  std::string operator()(std::string_view text) const;
} quoted;

/// `; did you mean "name"?` for the nearest of `known`, or nothing if none is near.
std::string suggestion(std::string_view unknown, std::span<const std::string_view> known);

}  // namespace byname
