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

/// In UTF-8, with "..." after the first `longest` bytes if there are more.
std::string shortened(std::string_view text, std::size_t longest) {
  return boost::locale::conv::utf_to_utf<char>(std::string(text.substr(0, longest))) +
         (text.size() > longest ? "..." : "");
}

/// Within `longest` bytes, so that the note outlasts any later cut to that length.
std::string with_note(std::string_view text, std::string_view note, std::size_t longest) {
  constexpr std::size_t dots = 3;
  const std::string kept_note = shortened(note, longest / 2);
  return shortened(text, longest - kept_note.size() - dots) + kept_note;
}

}  // namespace

void add_reply_metadata(HeaderBlock& metadata, std::string_view key, std::string_view value) {
  check_reply_metadata(key, value).check();
  if (counted_size(metadata) + counted_size(Header{key, value}) > max_reply_metadata_bytes) {
    throw Error(Code::internal, "a reply's headers, or its trailers, are over 4 KiB");
  }
  metadata.add(key, value);
}

Status with_sendable_details(const Status& status) {
  // It leaves room for the note that `presentable` may add.
  constexpr std::size_t longest = longest_message - 100;
  Status encoded = with_encoded_details(status);
  const std::string_view notes = encoded.message().substr(status.message().size());
  if (notes.empty()) return encoded;
  return {status.code(), with_note(status.message(), notes, longest),
          std::vector<ErrorDetail>(encoded.details().begin(), encoded.details().end())};
}

Status presentable(const Status& status, const HeaderBlock& trailers) {
  if (status.details().empty())
    return {status.code(), shortened(status.message(), longest_message)};
  const Status encoded = with_sendable_details(status);
  std::string text = shortened(encoded.message(), longest_message);
  const std::size_t room = max_ending_bytes - counted_size(trailers);
  std::vector<ErrorDetail> kept;
  for (const ErrorDetail& each : encoded.details()) {
    if (each.protobuf.size() > room) continue;
    kept.push_back(each);
    if (counted_size(Status(status.code(), text, kept)) > room) kept.pop_back();
  }
  if (const std::size_t lost = encoded.details().size() - kept.size(); lost > 0) {
    const std::string note = fmt::format(" ({} of {} details left out: an error must fit in 8 KiB)",
                                         lost, encoded.details().size());
    text = with_note(text, note, longest_message);
  }
  return {status.code(), std::move(text), std::move(kept)};
}

}  // namespace byname::detail
