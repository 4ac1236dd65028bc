#include <fmt/format.h>

#include <byname/codec/base64.hpp>
#include <byname/http/reply_headers.hpp>
#include <charconv>

namespace byname::detail {
namespace {

std::string percent_encoded(std::string_view text) {
  std::string encoded;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    // HTTP/2 forbids a space at either end of a value.
    const bool inner_space = byte == ' ' && i > 0 && i + 1 < text.size();
    if (inner_space || (byte > ' ' && byte <= '~' && byte != '%')) {
      encoded += text[i];
    } else {
      encoded += fmt::format("%{:02X}", byte);
    }
  }
  return encoded;
}

}  // namespace

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  while (!text.empty()) {
    std::uint8_t byte = 0;
    const bool is_escape =
        text[0] == '%' && text.size() >= 3 &&
        std::from_chars(text.data() + 1, text.data() + 3, byte, 16).ptr == text.data() + 3;
    decoded += is_escape ? static_cast<char>(byte) : text[0];
    text.remove_prefix(is_escape ? 3 : 1);
  }
  return decoded;
}

void ReplyHeaders::add(const HeaderBlock& metadata) {
  for (const auto [key, value] : metadata) {
    is_binary_key(key) ? add_encoded(key, value) : add(key, value);
  }
}

void ReplyHeaders::add_encoded(std::string_view key, std::string_view value) {
  if (!is_binary_key(key)) return add_copy(key, value);
  Buffer text;
  write_base64(value, text);
  add_copy(key, text.view().substr(0, text.view().find('=')));
}

void ReplyHeaders::add_status(const Status& status) {
  if (status.ok()) return add("grpc-status", "0");
  add_copy("grpc-status", std::to_string(static_cast<int>(status.code())));
  add_copy("grpc-message", percent_encoded(status.message()));
}

}  // namespace byname::detail
