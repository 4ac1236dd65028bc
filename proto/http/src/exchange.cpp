#include <fmt/chrono.h>

#include <byname/codec/base64.hpp>
#include <byname/http/exchange.hpp>
#include <ranges>

namespace byname::detail {

void add_request_header(HeaderBlock& metadata, std::string_view key, std::string_view value) {
  value = without_blanks(value);
  if (!is_binary_key(key)) [[likely]] {
    return metadata.add(key, value);
  }
  // A proxy may have joined several values with commas.
  for (const auto part : std::views::split(value, ',')) {
    const std::string_view text = without_blanks({part.begin(), part.end()});
    Buffer room;
    if (const auto bytes = read_base64(text, room.reserve(base64_room(text)))) {
      metadata.add(key, *bytes);
    }
  }
  if (value.empty()) metadata.add(key, value);
}

std::string_view date_for(std::span<const Header> headers) {
  for (const auto& [key, value] : headers) {
    if (key == "date" || (key == "content-type" && value.starts_with("application/grpc")))
      return {};
  }
  thread_local std::time_t second = 0;
  thread_local std::array<char, sizeof "Sat, 02 Jan 2027 08:00:00 GMT" - 1> text{};
  if (const std::time_t now = std::time(nullptr); std::exchange(second, now) != now) {
    std::tm parts{};
    fmt::format_to_n(text.data(), text.size(), "{:%a, %d %b %Y %T} GMT", *gmtime_r(&now, &parts));
  }
  return {text.data(), text.size()};
}

void respond_with_text(Responder& responder, int status, std::string_view line) {
  static constexpr std::array<Header, 2> headers{
      {{"content-type", "text/plain; charset=utf-8"}, {"x-content-type-options", "nosniff"}}};
  Buffer body(line);
  body.push_back('\n');
  responder.respond(status, headers, std::move(body));
}

}  // namespace byname::detail
