#pragma once

#include <memory>
#include <string>

#include "protobuf/wire.hpp"

namespace byname::pb {

/// memcpy, without the call that costs more than a few bytes do.
[[gnu::always_inline]] inline void copy_short(char* to, const char* from, std::size_t size) {
  if (size >= 8) {
    store(to, load<std::uint64_t>(from));
    for (std::size_t left = size; left > 8; left -= 8) {
      store(to + left - 8, load<std::uint64_t>(from + left - 8));
    }
  } else if (size >= 4) {
    store(to, load<std::uint32_t>(from));
    store(to + size - 4, load<std::uint32_t>(from + size - 4));
  } else if (size > 0) {
    to[0] = from[0];
    to[size / 2] = from[size / 2];
    to[size - 1] = from[size - 1];
  }
}

/// Assigns with no call and no allocation. Returns false, and changes nothing, unless both texts
/// fit inside a string itself.
[[gnu::always_inline]] inline bool assign_short(std::string& to, std::string_view from) {
  const std::size_t room = std::string().capacity();
  if (from.size() > room || to.capacity() != room) return false;
  // A string that holds no heap needs no destructor, and a constant size keeps this inline.
  char* const first = std::construct_at(&to, room, '\0')->data();
  to.erase(from.size());
  copy_short(first, from.data(), from.size());
  return true;
}

}  // namespace byname::pb
