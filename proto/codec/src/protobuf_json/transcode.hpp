#pragma once

#include <byname/codec/codec.hpp>

#include "protobuf_json/spellings.hpp"

// Protobuf's JSON is another spelling of a message, so it is turned into the message's bytes and
// back. What the message means is left to the protobuf codec.

namespace byname::pb {

/// Appends the message that the JSON stands for.
Status json_to_message(const Node& root, const Spellings& spellings, std::string_view input,
                       Decoding& decoding, Output& message);

/// `message` is what `encode_message` wrote. A failure leaves `output` at the size that it had.
Status message_to_json(const Node& root, const Spellings& spellings, std::string_view message,
                       Output& output);

}  // namespace byname::pb
