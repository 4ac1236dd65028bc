#include "grpc/reply_headers.hpp"

#include <fmt/format.h>

#include <byname/codec/base64.hpp>
#include <byname/schema/dispatcher.hpp>

#include "budget/budget.hpp"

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

void ReplyHeaders::add(const Metadata& metadata) {
  for (const auto [key, value] : metadata) {
    if (!is_binary_key(key)) {
      add(key, value);
      continue;
    }
    Buffer text;
    write_base64(value, text);
    add(key, encoded_.keep(text.view().substr(0, text.view().find('='))));
  }
}

void ReplyHeaders::add_status(const Status& status, bool started) {
  if (status.ok()) return add("grpc-status", "0");
  add("grpc-status", encoded_.keep(std::to_string(static_cast<int>(status.code()))));
  add("grpc-message", encoded_.keep(percent_encoded(status.message())));
  if (started) return;
  add(v1::not_started_key, "1");
  if (is_overload(status)) add(v1::overloaded_key, "1");
}

}  // namespace byname::detail
