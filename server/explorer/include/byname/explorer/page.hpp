#pragma once

#include <byname/call/http_route.hpp>

namespace byname::detail {

/// The page and its files, unless `--no-explorer` is given.
extern const HttpRoute explorer_route;

}  // namespace byname::detail
