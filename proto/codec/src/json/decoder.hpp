#pragma once

#include <byname/codec/codec.hpp>

#include "json/footprints.hpp"

namespace byname::json {

Status decode(Type type, const Footprints& footprints, std::string_view input, void* value,
              Decoding& decoding);

}  // namespace byname::json
