#include "http/exchange.hpp"

#include <byname/proto/base64.hpp>
#include <ranges>

namespace byname::detail {

Status headers_too_large(Lane& lane) {
  lane.stats().refused(Refusal::header_bytes);
  return {Code::resource_exhausted, "the headers are over the limit of " +
                                        std::to_string(lane.options().max_header_bytes) +
                                        " bytes (--max-header-bytes)"};
}

void add_request_header(Metadata& metadata, std::string_view key, std::string_view value) {
  if (!is_binary_key(key)) [[likely]] {
    return metadata.add(key, value);
  }
  // A proxy may have joined several values with commas.
  for (const auto part : std::views::split(value, ',')) {
    std::string_view text(part.begin(), part.end());
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    Buffer room;
    if (const auto bytes = read_base64(text, room.reserve(base64_room(text)))) {
      metadata.add(key, *bytes);
    }
  }
  if (value.empty()) metadata.add(key, value);
}

void respond_with_text(Responder& responder, int status, std::string_view line) {
  static constexpr std::array<Header, 2> headers{
      {{"content-type", "text/plain; charset=utf-8"}, {"x-content-type-options", "nosniff"}}};
  Buffer body(line);
  body.push_back('\n');
  responder.respond(status, headers, std::move(body));
}

}  // namespace byname::detail
