#pragma once

#include <byname/reflection/type.hpp>

// Scalars that are read from the contents of a JSON string or key.

namespace byname::json {

/// Stores a bool, number, enumeration, timestamp or duration. False if the text is no such value.
bool store_scalar_text(Type type, std::string_view text, void* value);

/// What a message says was expected, for any type: `int64`, `one of red, green`.
std::string expectation(Type type);
/// A `suggestion` from among the type's fields or enumerators.
std::string nearest_name(Type type, std::string_view unknown);

}  // namespace byname::json
