#include "json/escape.hpp"

#include <byname/codec/json_string.hpp>
#include <byname/codec/utf8.hpp>

namespace byname {
namespace {

constexpr std::size_t longest_escape = 6;
constexpr std::size_t longest_character = 4;

constexpr bool needs_escape(char c) {
  return static_cast<unsigned char>(c) < 0x20 || c == '"' || c == '\\';
}

/// The same test on eight bytes at once.
bool any_needs_escape(std::uint64_t bytes) {
  constexpr std::uint64_t each = 0x0101010101010101U;
  // Flipping bit 1 takes '"' to 0x20 and keeps control characters below it.
  const std::uint64_t quote_or_control = (bytes ^ each * 2) - each * 0x21;
  const std::uint64_t backslash = (bytes ^ each * '\\') - each;
  return ((quote_or_control | backslash) & ~bytes & each * 0x80) != 0;
}

/// Copies the start of `text` that needs no escape, and returns its size.
std::size_t copy_plain(std::string_view text, char* to) {
  std::size_t size = 0;
  for (; size + 8 <= text.size(); size += 8) {
    const auto bytes = detail::load<std::uint64_t>(text.data() + size);
    if (any_needs_escape(bytes)) break;
    std::memcpy(to + size, &bytes, sizeof bytes);
  }
  for (; size < text.size() && !needs_escape(text[size]); ++size) to[size] = text[size];
  return size;
}

char* write_escape(char c, char* to) {
  const auto copy = [to](std::string_view text) { return to + text.copy(to, text.size()); };
  switch (c) {
    case '"': return copy("\\\"");
    case '\\': return copy("\\\\");
    case '\n': return copy("\\n");
    case '\r': return copy("\\r");
    case '\t': return copy("\\t");
    default: break;
  }
  to = copy("\\u00");
  *to++ = static_cast<char>('0' + c / 16);
  *to++ = "0123456789abcdef"[c % 16];
  return to;
}

/// The size of the character that `text` starts with, or 0 if those bytes are no character.
std::size_t character_size(std::string_view text) {
  for (std::size_t size = 1; size <= longest_character; ++size) {
    if (detail::is_utf8(text.substr(0, size))) return size;
  }
  return 0;
}

}  // namespace

void json::write_quoted(std::string_view text, Output& output) {
  char* end = output.reserve(text.size() + 2);
  *end++ = '"';
  while (true) {
    const std::size_t plain = copy_plain(text, end);
    end += plain;
    text.remove_prefix(plain);
    if (text.empty()) break;
    output.set_size(end - output.data());
    end = write_escape(text.front(), output.reserve(longest_escape + text.size()));
    text.remove_prefix(1);
  }
  *end++ = '"';
  output.set_size(end - output.data());
}

void write_json_string(std::string_view text, Output& output) {
  if (detail::is_utf8(text)) return json::write_quoted(text, output);
  std::string repaired;
  while (!text.empty()) {
    const std::size_t size = character_size(text);
    repaired += size == 0 ? "\xEF\xBF\xBD" : text.substr(0, size);
    text.remove_prefix(size == 0 ? 1 : size);
  }
  json::write_quoted(repaired, output);
}

}  // namespace byname
