#include "argument_copies.hpp"

#include <byname/codec/codec.hpp>
#include <byname/reflection/runtime_types.hpp>

namespace byname::detail::remote {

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
  return codec->decode(input, value, decoding).ok() ? value : nullptr;
}

}  // namespace byname::detail::remote
