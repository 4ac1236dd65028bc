#pragma once

#include <byname/http/metadata.hpp>
#include <span>

namespace byname::detail {

/// Keeps other people's web pages from using a server that their visitor's browser can reach.
struct WebAccess {
  std::span<const std::string> allowed_origins;
  std::span<const std::string> allowed_hosts;
  bool checks_host = false;

  /// A page can point a name of its own at this server (DNS rebinding), and so pass as its origin.
  /// So with `checks_host`, it answers only to addresses, localhost and the allowed hosts.
  Status check_host(std::string_view host) const;
  /// Allows the server's own origin, and the allowed ones, for which it adds CORS headers.
  Status check_origin(std::string_view origin, std::string_view host,
                      HeaderBlock& reply_headers) const;
};

/// Whether a browser sends this header with every POST, in a way that a page cannot stop.
inline bool shows_a_browser(std::string_view key) {
  return key == "origin" || key.starts_with("sec-fetch-");
}

/// Adds what a preflight request from an allowed origin asks about.
void add_preflight_headers(const HeaderBlock& request_headers, HeaderBlock& reply_headers);

}  // namespace byname::detail
