#include "terminal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <system_error>

namespace byname::cli {

namespace {

/// A C0 control but for newline and tab, DEL, or the first byte of a C1 control in UTF-8.
bool may_start_control(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return (byte < ' ' && byte != '\n' && byte != '\t') || byte == 0x7F || byte == 0xC2;
}

void write_printable(std::FILE* file, std::string_view text) {
  while (!text.empty()) {
    const auto plain =
        std::ranges::find_if(text, [](char c) { return may_start_control(c); }) - text.begin();
    std::fwrite(text.data(), 1, plain, file);
    text.remove_prefix(plain);
    if (text.empty()) return;
    const bool is_c1 = text >= "\xC2\x80" && text < "\xC2\xA0";
    if (text[0] == '\xC2' && !is_c1) {
      std::fputc(text[0], file);
    } else {
      fmt::print(file, "\\u{:04x}", static_cast<unsigned char>(text[is_c1 ? 1 : 0]));
    }
    text.remove_prefix(is_c1 ? 2 : 1);
  }
}

}  // namespace

void print_line(std::string_view text) {
  write_printable(stdout, text);
  std::fputc('\n', stdout);
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write the output");
  }
}

void print_complaint(std::string_view text) {
  write_printable(stderr, fmt::format("byname: {}\n", text));
}

}  // namespace byname::cli
