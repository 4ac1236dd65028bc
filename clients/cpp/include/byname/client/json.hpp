#pragma once

#include <byname/reflection/type_of.hpp>

namespace byname {

/// JSON text, for callers that know no types when they are compiled. As a call's one argument it
/// holds all the arguments, as an object or an array; the result is then `Json` too.
struct Json {
  std::string text;
};

template <>
struct Convert<Json> {
  static std::string to_wire(const Json& json) { return json.text; }
  static Json from_wire(std::string text) { return {std::move(text)}; }
};

}  // namespace byname
