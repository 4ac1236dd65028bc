#pragma once

#include <byname/reflection/type.hpp>

// The choices of JSON shape that the decoder, the encoder and the schemas must agree on.

namespace byname::json {

/// Whether a map is an object. Any other map is an array of [key, value] pairs.
inline bool has_text_keys(Type map) {
  const Type key = map.key().wire();
  return key.kind() == Kind::string || key.kind() == Kind::boolean || is_integer(key.kind()) ||
         (key.kind() == Kind::enumeration && !key.data().is_flags);
}

/// Whether an optional's value is written as [value], because that value may itself be `null`.
inline bool wraps_value(Type optional) {
  const Kind held = optional.element().wire().kind();
  return held == Kind::optional || held == Kind::none || held == Kind::json;
}

/// Whether `null` is a way to write one of the type's values. If not, it stands for a field that
/// is absent.
inline bool holds_null(Type type) {
  const Kind kind = type.wire().kind();
  return kind == Kind::optional || kind == Kind::none || kind == Kind::map || kind == Kind::json ||
         (kind == Kind::list && type.wire().length() == 0);
}

}  // namespace byname::json
