#include "keeper.hpp"

#include <algorithm>
#include <condition_variable>

namespace byname::detail::remote {
namespace {

/// Often enough for this end's keepalive, and for a server's that is far shorter than usual.
std::chrono::nanoseconds time_between_rounds(std::chrono::nanoseconds keepalive) {
  constexpr std::chrono::nanoseconds shortest = std::chrono::milliseconds(10);
  constexpr std::chrono::nanoseconds longest = std::chrono::milliseconds(250);
  return keepalive.count() == 0 ? longest : std::clamp(keepalive / 8, shortest, longest);
}

}  // namespace

std::jthread start_keeper(std::shared_ptr<Batcher> batcher) {
  return std::jthread([batcher = std::move(batcher)](const std::stop_token& stop) {
    const RetryingConnection& connection = batcher->connection();
    const std::chrono::nanoseconds pause = time_between_rounds(connection.keepalive());
    std::mutex mutex;
    std::condition_variable_any stopped;
    std::unique_lock lock(mutex);
    // It sleeps apart from the sockets: a thread that waits there would handle other threads'
    // replies, and each would then have to be woken.
    while (!stopped.wait_for(lock, stop, pause, [&stop] { return stop.stop_requested(); })) {
      connection.channel().pause(Deadline::min());
      batcher->desk().stand_in();
    }
  });
}

}  // namespace byname::detail::remote
