#pragma once

#include <byname/reflection/value.hpp>
#include <string_view>

namespace examples {

inline std::string_view trimmed(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  return text;
}

inline void trim_parts(byname::Value value);

/// Trims white space from each settable string within `value`, whatever its type, and allocates
/// nothing. Null pointers, map keys and bytes are left alone. Pointers must form no cycle.
[[gnu::always_inline]] inline void trim_strings(byname::Value value) {
  using byname::Kind;
  while (value.kind() == Kind::optional || value.kind() == Kind::variant) {
    if (value.is_nil()) return;
    value = *value.elem();
  }
  if (value.kind() != Kind::string) {
    trim_parts(value);
  } else if (value.can_set()) {
    value.set_string(trimmed(*value.get_string())).check();
  }
}

[[gnu::flatten]] inline void trim_parts(byname::Value value) {
  using byname::Kind;
  if (value.kind() == Kind::structure || value.kind() == Kind::tuple) {
    for (std::size_t i = 0, size = *value.size(); i < size; ++i) trim_strings(*value.field(i));
  } else if (value.kind() == Kind::list || value.kind() == Kind::map) {
    value.for_each([](byname::Value, byname::Value element) { trim_strings(element); }).check();
  }
}

}  // namespace examples
