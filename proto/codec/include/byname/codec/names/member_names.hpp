#pragma once

#include <byname/reflection/type.hpp>

namespace byname::pb {

/// The schema's names for a type's fields or enumerators, in their order. Each is the registered
/// name, unless protoc would refuse that or its stubs would not compile: then it gains `_` or `_2`.
/// They depend on the type alone, as protobuf's JSON sends them.
///
/// An enumeration with no zero has one more name at the end, for the zero that proto3 demands.
std::vector<std::string> member_names(Type type);

/// Whether stubs compile if the type's message has this name.
bool suits_message(std::string_view name, Type type);

}  // namespace byname::pb
