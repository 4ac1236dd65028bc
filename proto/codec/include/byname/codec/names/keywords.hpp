#pragma once

#include <cstdint>
#include <string_view>

namespace byname {

/// The languages for which a schema's names are chosen so that generated stubs compile.
enum class Language : std::uint8_t { cpp, java, python };

/// Whether it is an error code, or a common constant of the C library, which C++ stubs include.
bool is_c_macro(std::string_view name);

/// Whether no program in the language can declare the name: a keyword, or in C++ a common macro.
bool is_keyword(Language language, std::string_view name);

/// Whether `name` is among `words`, which spaces part.
bool is_one_of(std::string_view name, std::string_view words);

}  // namespace byname
