#pragma once

#include <cstdint>
#include <string_view>

namespace byname {

/// The languages for which a schema's names are chosen so that generated stubs compile.
enum class Language : std::uint8_t { cpp, java, python };

/// Whether no program in the language can declare the name: a keyword, or in C++ a common macro.
bool is_keyword(Language language, std::string_view name);

/// Whether `name` is among `words`, which spaces part.
bool is_one_of(std::string_view name, std::string_view words);

}  // namespace byname
