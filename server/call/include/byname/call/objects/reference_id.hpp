#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace byname::detail {

/// The 128 random bits that name an object to its caller.
struct ReferenceId {
  std::array<std::uint64_t, 2> bits{};

  static ReferenceId random();
  /// From 32 lower-case hexadecimal digits.
  static std::optional<ReferenceId> parse(std::string_view text);
  std::string text() const;
  /// Seeded, since a caller may choose the bits.
  std::size_t hash() const;

  bool operator==(const ReferenceId&) const = default;
};

}  // namespace byname::detail
