#pragma once

#include <byname/reflection/type.hpp>

namespace byname::pb {

/// The field's doc, then what its declaration cannot say: that it is required, its default, a fixed
/// length, or the bits of flags. `initial` is its value when absent, or null.
std::string field_comment(const Field& field, const void* initial);
/// How the field `data` of an array holds its elements.
std::string array_data_comment(Type array);

/// Text as `source_code_info` holds a comment, with nothing that could end one.
std::string as_comment(std::string_view text);

}  // namespace byname::pb
