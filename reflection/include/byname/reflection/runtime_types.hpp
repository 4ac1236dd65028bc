#pragma once

#include <byname/reflection/status.hpp>
#include <byname/reflection/type.hpp>

// Types made while the program runs. Asking twice gives the same type, which lives for the whole
// process. `make` creates their values, and the codecs carry them like any other.

namespace byname {

struct FieldSpec {
  std::string name;
  Type type;
  std::vector<std::pair<std::string, std::string>> tags = {};
};

Result<Type> struct_of(std::string name, const std::vector<FieldSpec>& fields);
Result<Type> list_of(Type element);
Result<Type> map_of(Type key, Type value);

/// `type` with its strings, also inside lists, optionals, tuples and map values, sent as bytes.
/// Values are laid out alike. It is `type` itself if that holds no string.
Type as_binary(Type type);

/// A struct over memory that something else lays out and builds, such as a frame's slots. Each
/// field brings its own offset. The type lives as long as the pointer, and makes no values.
std::shared_ptr<const TypeData> overlay_struct(std::string name, std::vector<Field> fields);

}  // namespace byname
