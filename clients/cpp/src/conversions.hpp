#pragma once

#include <byname/schema/dispatcher.hpp>

// Accessors that let a codec carry the caller's value as the type that the server has. Those that
// convert throw `std::invalid_argument` rather than change a value.

namespace byname::detail::remote {

/// Between two kinds of integer or float. Only a float is ever rounded, to a narrower float.
std::unique_ptr<const Access> number_conversion(Kind local, Kind remote);

/// Between a string that names an enumerator and the enumerator's value, as an int32.
std::unique_ptr<const Access> enumerator_conversion(Type text, v1::TypeInfo enumeration);

/// Shows a plain value as an optional that holds it.
std::unique_ptr<const Access> always_present();
/// Lets a contiguous list travel as an array with one axis.
std::unique_ptr<const Access> list_as_array(Type list);

/// Shows a `Remote` as an optional, which is empty if that is null.
std::unique_ptr<const Access> present_unless_null();

}  // namespace byname::detail::remote
