#pragma once

#include <byname/codec/codec.hpp>

#include "protobuf/plan.hpp"

namespace byname::pb {

/// Goes on from where the root's steps stopped; or, given no slot, writes a converted root.
Status encode_rest(const Node& root, const void* value, WriteCursor cursor, Output& output);

/// Appends the message, in one pass over the value and with its fields in number order.
inline Status encode_message(const Node& root, const void* value, Output& output) {
  WriteCursor cursor{nullptr, output.reserve(record_room)};
  if (root.op == Op::message) {
    const Slot* first = root.slots.data();
    cursor = first->write(first, cursor.at, output.data() + output.capacity(),
                          static_cast<const std::byte*>(value));
    if (cursor.slot->ends_message()) {
      output.set_size(static_cast<std::size_t>(cursor.at - output.data()));
      return {};
    }
  }
  return encode_rest(root, value, cursor, output);
}

}  // namespace byname::pb
