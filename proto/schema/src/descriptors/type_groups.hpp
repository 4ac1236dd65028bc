#pragma once

#include <byname/reflection/type.hpp>

namespace byname::pb {

/// Whether the type is declared once, under a name of its own: a struct or a protobuf enum. Tuples,
/// variants and wrappers are declared inside each message that uses them, and a call's arguments
/// beside its service.
bool is_named(Type type);

/// The named types within `roots`. Those that refer to each other form a group and share a file,
/// because files cannot import each other.
std::vector<std::vector<Type>> group_named_types(std::span<const Type> roots);

}  // namespace byname::pb
