#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace byname::detail {

enum class ReleaseCause : std::uint8_t { released, expired, disconnected, undelivered, with_maker };
inline constexpr std::array<std::string_view, 5> release_cause_names{
    "released", "expired", "disconnected", "undelivered", "with_maker"};

struct ObjectCounts {
  /// By class.
  std::map<std::string, std::int64_t> alive;
  /// By `ReleaseCause`.
  std::array<std::uint64_t, release_cause_names.size()> releases{};
};

}  // namespace byname::detail
