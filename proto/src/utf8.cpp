#include "utf8.hpp"

#include <simdjson.h>

namespace byname::detail {

bool scan_utf8(std::string_view text) { return simdjson::validate_utf8(text.data(), text.size()); }

}  // namespace byname::detail
