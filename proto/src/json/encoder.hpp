#pragma once

#include <byname/proto/codec.hpp>

namespace byname::json {

Status encode(Type type, const void* value, Output& output);

}  // namespace byname::json
