#include "argument_copies.hpp"

#include <byname/codec/codec.hpp>
#include <byname/reflection/runtime_types.hpp>
#include <byname/reflection/value.hpp>

namespace byname::detail::remote {
namespace {

/// A conversion's `from_wire` may change the value, as one that trims text does.
bool travel_alike(Type type, const void* original, const void* copy) {
  ObjectList unused;
  ObjectScope scope(unused);
  scope.keeps_null = true;
  return compare_values(type, original, copy) == 0;
}

}  // namespace

std::unique_ptr<ArgumentCopies> ArgumentCopies::of(Arguments given, ObjectList& objects,
                                                   const ClientSession& sender) {
  auto copies = std::make_unique<ArgumentCopies>();
  ObjectScope scope(objects);
  scope.sender = &sender;
  scope.keeps_null = true;
  for (const Argument& argument : given) {
    const bool has_value = !argument.callback_result() && argument.type().kind() != Kind::none;
    const void* const value = has_value ? copies->copy(argument) : nullptr;
    if (has_value && value == nullptr) return nullptr;
    copies->arguments_.emplace_back(argument.type(), value);
  }
  return copies;
}

/// Going by way of the wire gives views something of their own to point at, and stops at a cycle.
const void* ArgumentCopies::copy(const Argument& argument) {
  const Type type = argument.type();
  if (!check_wire_type(type).ok() || !check_receivable(type).ok() ||
      type.data().construct == nullptr) {
    return nullptr;
  }
  const std::unique_ptr<const Codec> codec = protobuf_codec(as_binary(type));
  StringOutput bytes;
  if (!codec->encode(argument.address(), bytes).ok()) return nullptr;
  void* const value = scratch_.make(type);
  Decoding decoding{.scratch = scratch_, .max_value_bytes = SIZE_MAX / 2};
  const std::string_view input = type.borrows() ? scratch_.keep(bytes.view()) : bytes.view();
  try {
    if (!codec->decode(input, value, decoding).ok()) return nullptr;
  } catch (const std::exception&) {
    // Whether the value is acceptable is for the server to say, and not for this end's from_wire.
    return nullptr;
  }
  return travel_alike(type, argument.address(), value) ? value : nullptr;
}

}  // namespace byname::detail::remote
