#pragma once

#include <byname/reflection/type.hpp>

// What a message says was expected of JSON that does not fit its type.

namespace byname::json {

/// For any type: `int64`, `one of red, green`.
std::string expectation(Type type);
/// The same, but naming what this text lacks where that can be told: a zone, or being in range.
std::string expectation(Type type, std::string_view text);

/// A `suggestion` from among the type's fields or enumerators; all that fit, if several do.
std::string nearest_name(Type type, std::string_view unknown);

}  // namespace byname::json
