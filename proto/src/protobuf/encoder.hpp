#pragma once

#include <byname/proto/codec.hpp>

#include "protobuf/plan.hpp"

namespace byname::pb {

/// Appends the message, in one pass over the value and with its fields in number order.
Status encode_message(const Node& root, const void* value, Output& output);

}  // namespace byname::pb
