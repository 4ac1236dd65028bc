#pragma once

#include <byname/codec/json/encoder.hpp>

namespace byname::detail {

/// A default as people read it. Empty if there is none, or if it cannot travel, as with an
/// enumeration that starts at no enumerator.
inline std::string default_json(Type type, const void* value, Int64As int64 = Int64As::number) {
  if (value != nullptr && type.wire().data().callback != nullptr) return "null";
  StringOutput text;
  if (value == nullptr || !json::encode(type, value, text, int64).ok()) return {};
  return text.take();
}

}  // namespace byname::detail
