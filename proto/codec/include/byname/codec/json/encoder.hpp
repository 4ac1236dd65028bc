#pragma once

#include <byname/codec/codec.hpp>

namespace byname::json {

Status encode(Type type, const void* value, Output& output);

}  // namespace byname::json
