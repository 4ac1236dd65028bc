#pragma once

#include <byname/reflection/scalars.hpp>
#include <string_view>

namespace byname::detail {

bool scan_utf8(std::string_view text);

inline bool is_ascii(std::string_view text) {
  const char* at = text.data();
  const std::size_t size = text.size();
  std::uint64_t bits = 0;
  if (size >= 8) {
    for (std::size_t i = 0; i + 8 < size; i += 8) bits |= load<std::uint64_t>(at + i);
    bits |= load<std::uint64_t>(at + size - 8);
  } else if (size >= 4) {
    bits = load<std::uint32_t>(at) | load<std::uint32_t>(at + size - 4);
  } else if (size > 0) {
    bits = static_cast<unsigned char>(at[0] | at[size / 2] | at[size - 1]);
  }
  return (bits & 0x8080808080808080U) == 0;
}

/// Short ASCII, the usual case, is settled inline.
inline bool is_utf8(std::string_view text) {
  return (text.size() <= 64 && is_ascii(text)) || scan_utf8(text);
}

}  // namespace byname::detail
