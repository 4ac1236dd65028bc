#include "typescript_text.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <byname/reflection/names.hpp>

#include "json_text.hpp"

namespace byname::cli::typescript {

std::string literal(std::string_view text) {
  std::string quoted = to_json(std::string(text));
  // JSON allows these in a string, but they end a line of JavaScript.
  boost::replace_all(quoted, "\u2028", "\\u2028");
  boost::replace_all(quoted, "\u2029", "\\u2029");
  return quoted;
}

std::string member_key(std::string_view name) {
  // A bare `new` would declare a constructor.
  return is_identifier(name) && name != "new" ? std::string(name) : literal(name);
}

std::string doc_comment(std::string_view doc) {
  std::string text(doc.substr(0, doc.find_last_not_of('\n') + 1));
  if (text.empty()) return text;
  boost::replace_all(text, "*/", "*\\/");
  if (text.find('\n') == std::string::npos) return fmt::format("/** {} */\n", text);
  boost::replace_all(text, "\n", "\n * ");
  boost::replace_all(text, " * \n", " *\n");
  return fmt::format("/**\n * {}\n */\n", text);
}

std::string braced(std::string_view lines) {
  if (lines.empty()) return "{}";
  lines.remove_suffix(1);
  return fmt::format("{{\n  {}\n}}", boost::replace_all_copy(std::string(lines), "\n", "\n  "));
}

}  // namespace byname::cli::typescript
