#pragma once

#include <byname/net/ascii.hpp>

namespace byname::detail {

/// Whether a content-type header names this type, whatever its case and its parameters.
constexpr bool is_media_type(std::string_view header, std::string_view type) {
  if (header.size() > type.size() && header[type.size()] != ';' && header[type.size()] != ' ') {
    return false;
  }
  return header.starts_with(type) || same_ignoring_case(header.substr(0, type.size()), type);
}

}  // namespace byname::detail
