#pragma once

#include <byname/call/lane.hpp>
#include <byname/http/exchange.hpp>
#include <byname/http/web_access.hpp>
#include <byname/reflection/names.hpp>
#include <charconv>

namespace byname::detail {

/// An HTTP request as a protocol gets it. The views last only while its exchange is being made.
struct Request {
  Lane& lane;
  const WebAccess& web;
  bool http2;
  std::string_view method;
  /// With any query string.
  std::string_view path;
  std::string_view host;
  /// Every other header is in its metadata.
  std::shared_ptr<Origin> origin;

  std::string_view header(std::string_view key) const {
    return origin->metadata.find(key).value_or(std::string_view());
  }
  std::string_view path_alone() const { return path.substr(0, path.find('?')); }
  /// Of the body; 0 if the head does not say.
  std::size_t declared_size() const {
    const std::string_view digits = header("content-length");
    std::size_t size = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), size);
    return size;
  }

  /// Whether the page that sent it, if one did, may call. It adds the headers that tell it so.
  Status check_origin(HeaderBlock& reply_headers) const {
    const auto page = origin->metadata.find("origin");
    return page ? web.check_origin(*page, host, reply_headers) : Status();
  }
  Status check_post() const {
    if (method == "POST") return {};
    return {Code::invalid_argument, "expected POST, got " + quoted(method)};
  }
};

/// A success if there is none.
struct HttpRefusal {
  int http_status = 0;
  Status reason;
};

/// One protocol's entry in a listener's table. The first that claims a request gets it.
struct HttpRoute {
  bool (*claims)(const Request& request);
  /// Returns null if it has answered already.
  std::unique_ptr<Exchange> (*open)(const Request& request, Responder& responder);
  /// Turns a request away, in the form that its caller will understand. Null for plain text.
  void (*refuse)(const Request& request, Responder& responder, int http_status,
                 const Status& reason) = nullptr;
  /// False if no web page can make such a request, so that its host need not be checked.
  bool open_to_pages = true;
};

}  // namespace byname::detail
