#pragma once

#include <byname/reflection/detail/initial_values.hpp>

// The shape that each type takes in protobuf. The codec and the descriptors both ask here, and
// every function follows conversions.

namespace byname::pb {

/// With the numbers that descriptor.proto gives them.
enum class FieldType : std::uint8_t {
  float64 = 1,
  float32 = 2,
  int64 = 3,
  uint64 = 4,
  int32 = 5,
  fixed64 = 6,
  fixed32 = 7,
  boolean = 8,
  string = 9,
  message = 11,
  bytes = 12,
  uint32 = 13,
  enumeration = 14,
  sfixed32 = 15,
  sfixed64 = 16,
};

/// Of a value that stands alone in one record; `message` for one that needs a wrapper.
FieldType field_type_of(Type type);

/// An array is a message of `repeated uint64 shape = 1` and `data = 2`, which is repeated unless it
/// is `bytes`. Whichever type this gives it, its bytes are the elements as they lie in memory.
FieldType array_data_type(Type array);

/// Lists, maps and optionals are labels on a field. As an element, a map's key or value, an
/// optional's content or an alternative, they travel in field 1 of a wrapper message.
bool needs_wrapper(Type type);

/// A request or reply of any other type is a message with the one field `result = 1`.
bool is_whole_message(Type type);
inline constexpr std::string_view result_name = "result";

/// Maps with other keys are declared as repeated entries, which have the same bytes.
bool is_map_key(Type type);

/// Whether the field is plain proto3: zero is left out, and absent means zero. `initial` is what
/// `InitialValues` gives for it.
bool omits_zero(const Field& field, const void* initial);

/// Whether a scalar or text is one that proto3 leaves out. -0.0 is not.
bool is_zero(Type type, const void* value);

}  // namespace byname::pb
