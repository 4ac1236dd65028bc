#include "json_text.hpp"

#include <algorithm>
#include <byname/codec/codec.hpp>

namespace byname::cli {
namespace {

constexpr std::size_t longest_flat = 60;
constexpr std::string_view json_space = " \t\r\n";

/// A string, a bare word or one mark, from the front of text that starts with no space.
std::string_view first_token(std::string_view json) {
  if (json.front() != '"') {
    return json.substr(0, std::max<std::size_t>(json.find_first_of("{}[],:\" \t\r\n"), 1));
  }
  std::size_t end = 1;
  while (end < json.size() && json[end] != '"') end += json[end] == '\\' ? 2 : 1;
  return json.substr(0, end + 1);
}

std::string_view take_token(std::string_view& json) {
  json.remove_prefix(std::min(json.find_first_not_of(json_space), json.size()));
  const std::string_view token = json.empty() ? json : first_token(json);
  json.remove_prefix(token.size());
  return token;
}

bool opens(std::string_view token) { return token == "{" || token == "["; }
bool closes(std::string_view token) { return token == "}" || token == "]"; }

/// Whether the container whose contents start here closes soon, with none inside it.
bool is_flat(std::string_view json) {
  for (std::size_t length = 0; length <= longest_flat;) {
    const std::string_view token = take_token(json);
    if (token.empty() || opens(token)) return false;
    if (closes(token)) return true;
    length += token.size();
  }
  return false;
}

void check_json_status(const Status& status) {
  if (!status.ok()) throw std::invalid_argument(std::string(status.message()));
}

}  // namespace

std::string to_json(Type type, const void* value) {
  StringOutput output;
  check_json_status(json_codec(type)->encode(value, output));
  return output.take();
}

void from_json(std::string_view text, Type type, void* value) {
  Scratch scratch;
  Decoding decoding{.scratch = scratch, .refuse_unknown = false};
  check_json_status(json_codec(type)->decode(text, value, decoding));
}

std::string indented(std::string_view json) {
  std::string text;
  std::size_t depth = 0;
  bool flat = false;
  const auto break_line = [&] { text.append("\n").append(2 * depth, ' '); };
  for (std::string_view token = take_token(json); !token.empty(); token = take_token(json)) {
    if (closes(token) && !std::exchange(flat, false) && depth > 0) {
      --depth;
      break_line();
    }
    text += token;
    if (opens(token)) {
      flat = is_flat(json);
      if (!flat) ++depth;
    }
    if (token == ":" || (token == "," && flat)) text += ' ';
    if (!flat && (opens(token) || token == ",")) break_line();
  }
  return text;
}

void JsonSplitter::feed(std::string_view piece, std::vector<std::string>& values) {
  for (const char c : piece) {
    bool ends = false;
    if (in_string_) {
      in_string_ = escaped_ || c != '"';
      escaped_ = !escaped_ && c == '\\';
      ends = !in_string_;
    } else if (json_space.find(c) != std::string_view::npos) {
      if (value_.empty()) continue;
      ends = true;
    } else if (c == '"') {
      in_string_ = true;
    } else if (c == '{' || c == '[') {
      ++depth_;
    } else if ((c == '}' || c == ']') && depth_ > 0) {
      --depth_;
      ends = true;
    }
    value_ += c;
    if (value_ == "\xEF\xBB\xBF") value_.clear();
    if (ends && depth_ == 0) values.push_back(std::exchange(value_, {}));
  }
}

}  // namespace byname::cli
