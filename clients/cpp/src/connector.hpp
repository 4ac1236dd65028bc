#pragma once

#include <byname/http/client_connection.hpp>

#include "settings.hpp"

namespace byname::detail::remote {

/// Resolves the address anew, and returns the first of its connections on which a server has
/// accepted this client. It blocks, for 20 s at most or until `stop` rings.
Result<std::unique_ptr<ClientConnection>> connect_to(const ConnectionSettings& settings,
                                                     const Doorbell& stop);

}  // namespace byname::detail::remote
