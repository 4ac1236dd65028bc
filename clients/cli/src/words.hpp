#pragma once

#include "commands.hpp"

// Turns what was typed into JSON, reading each word by the type that it is for. The server checks
// ranges and names. Mistakes are thrown as `std::invalid_argument`.

namespace byname::cli {

std::string word_to_json(const v1::MethodInfo& method, std::uint32_t type, std::string_view word);

/// A method's arguments: the file's text, or an object of the words, by position or `name=value`.
Json read_arguments(const v1::MethodInfo& method, const Input& input);

/// A reference as the command prints one: bare in a terminal, and in quotes in a pipe.
std::string_view read_reference(std::string_view word);

/// A number and one of ns, us, ms, s, m and h; a bare number is seconds.
std::chrono::nanoseconds read_duration(std::string_view word);

}  // namespace byname::cli
