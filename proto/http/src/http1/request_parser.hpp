#pragma once

#include <byname/http/metadata.hpp>
#include <memory>
#include <optional>

namespace byname::detail {

struct ParsedHead {
  std::string method;
  std::string path;
  std::string host;
  /// Every other header.
  HeaderBlock headers;
  /// Nothing for a chunked body.
  std::optional<std::uint64_t> body_size;
  bool is_http11 = true;
  bool keep_alive = true;
  bool expects_continue = false;
};

/// Reads HTTP/1.0 and 1.1 requests, one after another, from bytes cut anywhere.
class RequestParser {
 public:
  struct Step {
    enum class Kind : std::uint8_t { needs_more, head, body, malformed, head_too_large };
    Kind kind;
    /// Part of the body, perhaps empty, within the input; or why the request is malformed.
    std::string_view text = {};
    bool ends_request = false;
  };

  explicit RequestParser(std::size_t max_header_bytes);
  ~RequestParser();

  /// Removes what it has read from `input`. Offer the rest again, with whatever follows it.
  Step next(std::string_view& input);
  /// Complete from the `head` step until the next request begins.
  ParsedHead& head();
  bool inside_request() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

/// Such as "Not Found".
std::string_view reason_phrase(int status);

}  // namespace byname::detail
