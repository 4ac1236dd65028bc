#pragma once

#include "http/exchange.hpp"

// Keeps other people's web pages from using a server that their visitor's browser can reach.

namespace byname::detail {

/// A page can point a name of its own at this server (DNS rebinding), and so pass as its origin.
/// A loopback listener therefore answers only to addresses, localhost and `--allow-host`; another
/// listener does so once that flag is given.
Status check_host(const Request& request);

/// Allows the server's own origin, and those of `--allow-origin`, for which it adds CORS headers.
Status check_origin(const Request& request, std::string_view origin, Metadata& reply_headers);

/// Adds what a preflight request from an allowed origin asks about.
void add_preflight_headers(const Request& request, Metadata& reply_headers);

}  // namespace byname::detail
