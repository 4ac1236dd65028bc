#pragma once

#include <thread>

#include "batcher.hpp"

namespace byname::detail::remote {

/// Starts a thread that answers the server's pings while no other thread can: the program is
/// ignoring a stream, or a callback is keeping the batcher. gRPC's own background poller will not
/// do, as it handles one socket of the whole process every five seconds.
///
/// The arguments must outlive the thread.
std::jthread start_keeper(const RetryingConnection& connection, Batcher& batcher);

}  // namespace byname::detail::remote
