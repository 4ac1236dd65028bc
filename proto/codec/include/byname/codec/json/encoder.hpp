#pragma once

#include <byname/codec/codec.hpp>

namespace byname::json {

Status encode(Type type, const void* value, Output& output, Int64As int64 = Int64As::number);

}  // namespace byname::json
