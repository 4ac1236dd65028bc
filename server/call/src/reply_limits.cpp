#include "reply_limits.hpp"

#include <fmt/format.h>

#include <boost/locale/encoding_utf.hpp>
#include <byname/schema/error_details.hpp>

namespace byname::detail {
namespace {

constexpr std::size_t max_reply_metadata_bytes = 4096;
/// Of the 8 KiB, 1 is kept for the protocol's own headers and for a note on what was left out.
constexpr std::size_t max_ending_bytes = 7168;
constexpr std::size_t longest_message = 1000;

/// As clients count it: with HTTP/2's overhead, and binary values in base64.
std::size_t counted_size(Header header) {
  constexpr std::size_t overhead = 32;
  const std::size_t size = header.value.size();
  return overhead + header.key.size() + (is_binary_key(header.key) ? (size + 2) / 3 * 4 : size);
}

std::size_t counted_size(const HeaderBlock& metadata) {
  std::size_t size = 0;
  for (const Header header : metadata) size += counted_size(header);
  return size;
}

std::size_t counted_size(const Status& status) {
  const std::string_view text = status.message();
  const auto is_escaped = [](char c) { return c < ' ' || c > '~' || c == '%'; };
  return text.size() + 2 * std::ranges::count_if(text, is_escaped) +
         counted_size(Header{status_details_key, status_details_bytes(status)});
}

std::string presentable_text(std::string_view text) {
  return boost::locale::conv::utf_to_utf<char>(std::string(text.substr(0, longest_message))) +
         (text.size() > longest_message ? "..." : "");
}

}  // namespace

void add_reply_metadata(HeaderBlock& metadata, std::string_view key, std::string_view value) {
  check_reply_metadata(key, value).check();
  if (counted_size(metadata) + counted_size(Header{key, value}) > max_reply_metadata_bytes) {
    throw Error(Code::internal, "a reply's headers, or its trailers, are over 4 KiB");
  }
  metadata.add(key, value);
}

Status presentable(const Status& status, const HeaderBlock& trailers) {
  if (status.details().empty()) return {status.code(), presentable_text(status.message())};
  const Status encoded = with_encoded_details(status);
  std::string text = presentable_text(encoded.message());
  const std::size_t room = max_ending_bytes - counted_size(trailers);
  std::vector<ErrorDetail> kept;
  for (const ErrorDetail& each : encoded.details()) {
    if (each.protobuf.size() > room) continue;
    kept.push_back(each);
    if (counted_size(Status(status.code(), text, kept)) > room) kept.pop_back();
  }
  if (const std::size_t lost = encoded.details().size() - kept.size(); lost > 0) {
    text += fmt::format(" ({} of {} details left out: an error must fit in 8 KiB)", lost,
                        encoded.details().size());
  }
  return {status.code(), std::move(text), std::move(kept)};
}

}  // namespace byname::detail
