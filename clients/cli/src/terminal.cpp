#include "terminal.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <system_error>

namespace byname::cli {

std::string printable(std::string_view text) {
  const auto byte_at = [text](std::size_t i) -> unsigned {
    return i < text.size() ? static_cast<unsigned char>(text[i]) : 0;
  };
  std::string safe;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const unsigned byte = byte_at(i);
    if (byte == 0xC2 && byte_at(i + 1) >= 0x80 && byte_at(i + 1) <= 0x9F) {
      safe += fmt::format("\\u{:04x}", byte_at(++i));
    } else if ((byte < ' ' && byte != '\n' && byte != '\t') || byte == 0x7F) {
      safe += fmt::format("\\u{:04x}", byte);
    } else {
      safe += text[i];
    }
  }
  return safe;
}

void print_line(std::string_view text) {
  fmt::print("{}\n", printable(text));
  if (std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write the output");
  }
}

}  // namespace byname::cli
