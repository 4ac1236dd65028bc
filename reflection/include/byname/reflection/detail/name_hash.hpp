#pragma once

#include <bit>
#include <byname/reflection/scalars.hpp>
#include <string_view>

// Hashing and comparing registered names, inline and a word at a time. Tables that use these hold
// only names that the program chose, so no caller can crowd a bucket.

namespace byname::detail {

/// A name's first and last bytes: all of it, up to 16.
[[gnu::always_inline]] inline std::pair<std::uint64_t, std::uint64_t> ends_of(
    std::string_view name) {
  const auto words = [name]<class Word>(Word /*tag*/) -> std::pair<std::uint64_t, std::uint64_t> {
    return {load<Word>(name.data()), load<Word>(name.data() + name.size() - sizeof(Word))};
  };
  if (name.size() >= 8) return words(std::uint64_t());
  if (name.size() >= 4) return words(std::uint32_t());
  if (name.size() >= 2) return words(std::uint16_t());
  return {name.empty() ? 0 : name[0], 0};
}

[[gnu::always_inline]] inline std::size_t hash_name(std::string_view name) {
  constexpr std::uint64_t odd = 0x9e3779b97f4a7c15U;
  auto [hash, last] = ends_of(name);
  for (std::size_t at = 8; at + 8 < name.size(); at += 8) {
    hash = std::rotr(hash * odd, 32) ^ load<std::uint64_t>(name.data() + at);
  }
  return std::rotr((std::rotr(hash * odd, 32) ^ last ^ last >> 32U) * odd, 32);
}

[[gnu::always_inline]] inline bool same_name(std::string_view a, std::string_view b) {
  if (a.size() != b.size() || ends_of(a) != ends_of(b)) return false;
  for (std::size_t at = 8; at + 8 < a.size(); at += 8) {
    if (load<std::uint64_t>(a.data() + at) != load<std::uint64_t>(b.data() + at)) return false;
  }
  return true;
}

}  // namespace byname::detail
