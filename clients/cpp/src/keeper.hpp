#pragma once

#include <thread>

#include "batcher.hpp"

namespace byname::detail::remote {

/// Starts a thread that answers the server's pings while no other thread can: the program is
/// ignoring a stream, a callback is keeping the client's thread, or callers drive and none is
/// calling.
std::jthread start_keeper(std::shared_ptr<Batcher> batcher);

}  // namespace byname::detail::remote
