#pragma once

#include <thread>

#include "batcher.hpp"

namespace byname::detail::remote {

/// Starts a thread that answers the server's pings while no other thread can: the program is
/// ignoring a stream, or a callback is keeping the batcher.
///
/// The arguments must outlive the thread.
std::jthread start_keeper(const RetryingConnection& connection, Batcher& batcher);

}  // namespace byname::detail::remote
