#pragma once

#include <byname/reflection/type.hpp>

// Scalars that are read from the contents of a JSON string or key.

namespace byname::json {

/// Stores a bool, number, enumeration, timestamp or duration. Returns false, and stores nothing,
/// if the text is no such value.
bool store_scalar_text(Type type, std::string_view text, void* value);

}  // namespace byname::json
