#include "python_text.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <byname/codec/names/keywords.hpp>
#include <byname/reflection/names.hpp>
#include <set>
#include <stdexcept>

namespace byname::cli::python {
namespace {

std::string escaped(std::string_view text, bool keeps_lines) {
  std::string result;
  for (const char c : text) {
    if (c == '\\' || c == '"') result += '\\';
    const bool is_control = static_cast<unsigned char>(c) < ' ' && !(keeps_lines && c == '\n');
    result += is_control ? fmt::format("\\x{:02x}", static_cast<int>(c)) : std::string(1, c);
  }
  return result;
}

}  // namespace

std::string literal(std::string_view text) { return '"' + escaped(text, false) + '"'; }

std::string docstring(std::string_view doc) {
  const std::string text = escaped(doc.substr(0, doc.find_last_not_of('\n') + 1), true);
  if (text.empty()) return {};
  return fmt::format("\"\"\"{}{}\"\"\"\n", text, text.find('\n') == std::string::npos ? "" : "\n");
}

std::string suite(std::string_view lines) {
  std::string text = "\n" + std::string(lines.empty() ? "...\n" : lines);
  text.pop_back();
  boost::replace_all(text, "\n", "\n    ");
  boost::replace_all(text, "\n    \n", "\n\n");
  return text + '\n';
}

std::string attribute_name(const std::string& name) {
  if (!is_identifier(name)) {
    throw std::runtime_error("Python cannot spell the server's name " + byname::quoted(name));
  }
  return is_keyword(Language::python, name) ? name + '_' : name;
}

std::vector<std::string> part_names(const std::vector<std::string>& names) {
  std::set<std::string> taken(names.begin(), names.end());
  std::vector<std::string> spellings;
  for (const std::string& name : names) {
    std::string spelling = attribute_name(name);
    // Python's enumerations reserve these.
    if (name == "mro" || (name.starts_with('_') && name.ends_with('_'))) spelling += '_';
    while (spelling != name && !taken.insert(spelling).second) spelling += '_';
    spellings.push_back(std::move(spelling));
  }
  return spellings;
}

}  // namespace byname::cli::python
