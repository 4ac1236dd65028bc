#include <algorithm>
#include <byname/codec/protobuf/wire_shape.hpp>
#include <byname/reflection/array_access.hpp>
#include <byname/reflection/json_access.hpp>

namespace byname::pb {

FieldType field_type_of(Type type) {
  type = type.wire();
  switch (type.kind()) {
    case Kind::boolean: return FieldType::boolean;
    case Kind::int8:
    case Kind::int16:
    case Kind::int32: return FieldType::int32;
    case Kind::int64: return FieldType::int64;
    case Kind::uint8:
    case Kind::uint16:
    case Kind::uint32: return FieldType::uint32;
    case Kind::uint64: return FieldType::uint64;
    case Kind::float32: return FieldType::float32;
    case Kind::float64: return FieldType::float64;
    case Kind::json:
    case Kind::string: return FieldType::string;
    case Kind::bytes: return FieldType::bytes;
    case Kind::enumeration:
      return type.data().is_flags ? FieldType::uint64 : FieldType::enumeration;
    default: return FieldType::message;
  }
}

FieldType array_data_type(Type array) {
  const Type scalar = detail::array_scalar(array.wire());
  switch (scalar.kind()) {
    case Kind::int32: return FieldType::sfixed32;
    case Kind::int64: return FieldType::sfixed64;
    case Kind::uint32: return FieldType::fixed32;
    case Kind::uint64: return FieldType::fixed64;
    default: return is_integer(scalar.kind()) ? FieldType::bytes : field_type_of(scalar);
  }
}

bool needs_wrapper(Type type) {
  const Kind kind = type.wire().kind();
  return kind == Kind::list || kind == Kind::map || kind == Kind::optional;
}

bool is_whole_message(Type type) {
  return type.wire().kind() == Kind::structure || type.wire().kind() == Kind::none;
}

bool is_map_key(Type type) {
  const Kind kind = type.wire().kind();
  return is_integer(kind) || kind == Kind::boolean || kind == Kind::string;
}

bool omits_zero(const Field& field, const void* initial) {
  if (!field.implicit_presence || field.required || field.type.kind() == Kind::converted ||
      field_type_of(field.type) == FieldType::message) {
    return false;
  }
  return initial == nullptr || is_zero(field.type, initial);
}

bool is_zero(Type type, const void* value) {
  if (type.kind() == Kind::string || type.kind() == Kind::bytes) {
    return type.access<TextAccess>().view(value).empty();
  }
  if (type.kind() == Kind::json) return type.access<JsonAccess>().get(value) == JsonAccess::Node();
  const auto* bytes = static_cast<const char*>(value);
  return std::all_of(bytes, bytes + type.size(), [](char byte) { return byte == 0; });
}

}  // namespace byname::pb
