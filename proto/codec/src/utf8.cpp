#include <simdjson.h>

#include <byname/codec/utf8.hpp>

namespace byname::detail {

bool scan_utf8(std::string_view text) { return simdjson::validate_utf8(text.data(), text.size()); }

}  // namespace byname::detail
