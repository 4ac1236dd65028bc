#pragma once

#include <string>
#include <string_view>
#include <vector>

// A server's words as Python source. Whatever they hold, they stay text.

namespace byname::cli::python {

std::string literal(std::string_view text);

/// With its newline; or nothing if `doc` is empty.
std::string docstring(std::string_view doc);

/// The body of a class or a function, from lines that each end in a newline.
std::string suite(std::string_view lines);

/// The attribute by which the client reaches a package, a service or a method.
std::string attribute_name(const std::string& name);

/// What the client calls the fields of a struct, or the enumerators of an enum.
std::vector<std::string> part_names(const std::vector<std::string>& names);

template <class Part>
std::vector<std::string> part_names(const std::vector<Part>& parts) {
  std::vector<std::string> names;
  for (const Part& part : parts) names.push_back(part.name);
  return part_names(names);
}

}  // namespace byname::cli::python
