#include <array>
#include <byname/codec/json/character.hpp>

#include "json/escape.hpp"

namespace byname::json {

bool store_character(std::string_view text, void* value) {
  const auto byte = [text](std::size_t i) { return static_cast<unsigned char>(text[i]); };
  const bool is_ascii = text.size() == 1;
  if (!is_ascii && (text.size() != 2 || (byte(0) & 0xFEU) != 0xC2)) return false;
  *static_cast<unsigned char*>(value) = is_ascii ? byte(0) : byte(0) << 6U | (byte(1) & 0x3FU);
  return true;
}

void write_character(const void* value, Output& output) {
  const unsigned code = *static_cast<const unsigned char*>(value);
  if (code < 0x80) return write_quoted({static_cast<const char*>(value), 1}, output);
  const std::array utf8{static_cast<char>(0xC0U | code >> 6U), static_cast<char>(code & 0xBFU)};
  write_quoted({utf8.data(), utf8.size()}, output);
}

}  // namespace byname::json
