#pragma once

#include <byname/codec/codec.hpp>

namespace byname::json {

/// Reads a value of the kind `json` from a text of its own, as protobuf carries it.
Status decode_free_form(Type type, std::string_view text, void* value, Decoding& decoding);

}  // namespace byname::json
