#pragma once

#include "value_path.hpp"

namespace byname::detail {

/// Whether anything happens when the field is left out. If not, it keeps its initial value.
inline bool needs_settling(const Field& field) {
  return field.required || field.default_value != nullptr || field.omission_bit != 0;
}

/// Gives an absent field of the struct at `owner` its default. Returns false if it is required.
bool settle_absent(const Field& field, void* owner, ValuePath& path);

}  // namespace byname::detail
