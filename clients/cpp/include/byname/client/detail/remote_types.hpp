#pragma once

#include <byname/schema/dispatcher.hpp>

// Reading the types that a server describes in `v1::MethodInfo`.

namespace byname::v1 {

/// The types directly within this one.
std::vector<std::uint32_t> parts_of(const TypeInfo& type);

/// The C++ type of a kind of integer or float, such as "int32"; otherwise no type.
Type number_type(std::string_view kind);

/// Whether both are integers, and `wide` holds every value of `narrow`.
bool holds_all(Kind wide, Kind narrow);
/// For the `shape` of two arrays' types.
bool allows_every_shape(std::span<const std::int64_t> wide, std::span<const std::int64_t> narrow);

/// The field that has this name, or once had it; otherwise null.
const FieldInfo* find_field(const TypeInfo& type, std::string_view name);

/// `; did you mean "name"?` for the field nearest to `name`, or nothing.
std::string suggest_field(const TypeInfo& type, std::string_view name);

/// Fails unless every index is in range and only structs refer back to themselves, which is what
/// makes a walk over the types safe.
Status check_types(const MethodInfo& method);

}  // namespace byname::v1
