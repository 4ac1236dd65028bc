#pragma once

#include "site.hpp"

namespace byname::detail {

/// Serves one accepted socket, by joining its connection to its site's routes and its lane's
/// budget. The result owns itself, and goes when the connection closes. A `surplus` one is only
/// refused.
Site::Member& make_visitor(Lane& lane, Site& site, int socket, bool on_loopback, bool surplus);

}  // namespace byname::detail
