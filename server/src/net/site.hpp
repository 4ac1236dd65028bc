#pragma once

#include <atomic>
#include <byname/reflection/status.hpp>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace byname::detail {

class Connection;
class Credentials;
class Workers;

/// A peer that is being waited for must move this much in each `--stall-timeout`, or finish.
inline constexpr std::size_t least_progress = std::size_t{16} << 10U;

/// What is spoken on one connection. It is destroyed when the connection closes, and never from
/// within one of its own functions.
class Protocol {
 public:
  virtual ~Protocol() = default;

  /// The bytes are valid only during the call.
  virtual void on_data(std::string_view bytes) = 0;
  /// The peer will send no more. It may still be reading.
  virtual void on_end() = 0;
  /// All earlier output has left: write more now, if there is any.
  virtual void on_writable() = 0;
  /// Finish the requests in hand, take no new ones, and close.
  virtual void on_drain() = 0;

  enum class Waiting : unsigned char {
    idle,        ///< Nothing is in hand: `--idle-timeout` runs.
    for_server,  ///< A method is running, or a stream is open: nothing runs.
    for_peer,    ///< The peer is part way through a request or a reply: `--stall-timeout` runs.
  };
  virtual Waiting waiting() const = 0;
  /// Called a few times in each `--stall-timeout`, for a protocol that times its requests out one
  /// by one. `busy` says that the connection as a whole is moving data.
  virtual void end_stalled_requests(bool /*busy*/) {}
  /// Whether more than one request is in hand, so that one may be waiting for another's memory.
  virtual bool has_several_requests() const { return false; }
  /// Ends the responses that the peer is not letting out, and tells it why.
  virtual void cut_unread_responses(const Status& /*reason*/) {}
  /// Asks the peer for a sign of life. False if the protocol has no way to.
  virtual bool ping() { return false; }
};

/// What all the connections of one listener share.
struct Site {
  /// Serves only metrics and probes.
  bool admin = false;
  /// For an admin site: where metrics are made, so that no probe waits for them.
  Workers* scraper = nullptr;
  bool loopback = false;
  /// Set if the listener speaks TLS.
  const Credentials* tls = nullptr;
  std::atomic<std::size_t> connections = 0;
  /// Those of them that are past the limit.
  std::atomic<std::size_t> surplus = 0;
  /// How many connections are served, and how many more are accepted to be refused.
  std::size_t max_served = SIZE_MAX;
  std::size_t max_surplus = 0;
};

inline std::string too_many_connections(const Site& site) {
  return std::to_string(site.max_served) +
         " connections are open, the most that --max-connections and the descriptor limit allow";
}

/// The protocol that a connection's first bytes begin; null while they could still be either.
std::unique_ptr<Protocol> choose_protocol(Connection& connection, std::string_view first_bytes);

}  // namespace byname::detail
