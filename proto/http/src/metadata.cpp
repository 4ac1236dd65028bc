#include <byname/http/metadata.hpp>
#include <byname/reflection/names.hpp>

namespace byname::detail {

Status check_reply_metadata(std::string_view key, std::string_view value) {
  static constexpr std::array<std::string_view, 11> reserved{
      "grpc-",      "byname-",    "content-",          "access-control-", "proxy-", "te",
      "connection", "keep-alive", "transfer-encoding", "upgrade",         "host"};
  const auto refuse = [key](std::string_view reason) {
    return Status(Code::internal, "the metadata key " + quoted(key) + " " + std::string(reason));
  };
  if (key.empty() || key.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.") != key.npos) {
    return refuse("must be lower-case letters, digits, '-', '_' and '.'");
  }
  for (const std::string_view name : reserved) {
    if (name.ends_with('-') ? key.starts_with(name) : key == name) return refuse("is reserved");
  }
  const bool printable = std::ranges::all_of(value, [](char c) { return c >= ' ' && c <= '~'; });
  if (!is_binary_key(key) && (!printable || value.starts_with(' ') || value.ends_with(' '))) {
    return refuse("needs printable ASCII with no space at either end; end it in -bin for bytes");
  }
  return {};
}

}  // namespace byname::detail
