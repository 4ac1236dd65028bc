#pragma once

#include <byname/proto/codec.hpp>

namespace byname::detail {

/// A default as people read it. Empty if there is none, or if it cannot travel, as with an
/// enumeration that starts at no enumerator.
inline std::string default_json(Type type, const void* value) {
  StringOutput json;
  if (value == nullptr || !json_codec(type)->encode(value, json).ok()) return {};
  return json.take();
}

}  // namespace byname::detail
