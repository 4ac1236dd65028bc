#pragma once

#include <byname/proto/codec.hpp>

namespace byname::json {

Status decode(Type type, std::string_view input, void* value, Decoding& decoding);

}  // namespace byname::json
