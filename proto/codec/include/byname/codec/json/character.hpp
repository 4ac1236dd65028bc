#pragma once

#include <byname/memory/output.hpp>
#include <byname/reflection/type_of.hpp>

// A `char` is a string of one character. The bytes from 128 up stand for U+0080 to U+00FF, so that
// each of the 256 has a spelling.

namespace byname::json {

inline bool is_character(Type type) { return type.size() == 1 && type == type_of<char>(); }

/// False unless the text, which is UTF-8, is one such character.
bool store_character(std::string_view text, void* value);
/// With its quotes.
void write_character(const void* value, Output& output);

}  // namespace byname::json
