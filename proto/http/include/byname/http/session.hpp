#pragma once

#include <byname/http/exchange.hpp>
#include <byname/net/connection.hpp>

namespace byname::detail {

/// A peer that is being waited for must move this much in each `stall_timeout`, or finish.
inline constexpr std::size_t least_progress = std::size_t{16} << 10U;

struct HttpLimits {
  std::size_t max_header_bytes = 0;
  std::size_t max_streams = 0;
  Clock::duration stall_timeout{};
  Clock::duration idle_timeout{};
};

/// The server behind one connection: it answers the requests, and keeps the accounts.
class HttpHandler {
 public:
  enum class Event : std::uint8_t {
    progress,  ///< A request has begun or ended.
    headers_too_large,
    stream_refused,
    peer_stalled,
  };
  struct Windows {
    std::int32_t for_stream;
    std::int32_t for_connection;
  };

  virtual const HttpLimits& limits() const = 0;
  /// Both may take the head's headers. `open` returns null if it has answered already.
  virtual std::unique_ptr<Exchange> open(RequestHead& head, Responder& responder) = 0;
  virtual void refuse(RequestHead& head, Responder& responder, int status,
                      const Status& reason) = 0;
  virtual void note(Event event) = 0;

  // For HTTP/2, whose streams hold memory of their own.

  /// Changes to what open streams occupy, and to their bodies that have yet to leave.
  virtual void count_streams(std::int64_t bytes) = 0;
  virtual void count_unsent(std::int64_t bytes) = 0;
  /// How much the peer may send unasked while there is room.
  virtual Windows wide_windows() const = 0;
  /// Whether there is too little room now, or has been since this was last asked.
  virtual bool was_short_of_room() = 0;
  /// Whether a large request is arriving or in hand.
  virtual bool holds_large_request() const = 0;

 protected:
  ~HttpHandler() = default;
};

/// The server's side of HTTP on one connection, in either version.
class HttpSession : public Protocol {
 public:
  /// The version that a connection's first bytes begin; null while they could still be either.
  static std::unique_ptr<HttpSession> choose(Connection& connection, HttpHandler& handler,
                                             std::string_view first_bytes);

  /// Finish the requests in hand, take no new ones, and close.
  virtual void drain() = 0;

  enum class Waiting : std::uint8_t {
    idle,        ///< Nothing is in hand.
    for_server,  ///< A request is being served.
    for_peer,    ///< The peer is part way through a request.
  };
  virtual Waiting waiting() const = 0;
  /// Call it a few times in each `stall_timeout`. `busy` says that the connection as a whole is
  /// moving data.
  virtual void end_stalled_requests(bool /*busy*/) {}
  /// Whether more than one request is in hand, so that one may be waiting for another's memory.
  virtual bool has_several_requests() const { return false; }
  /// Ends the responses that the peer is not letting out, and tells it why.
  virtual void cut_unread_responses(const Status& /*reason*/) {}
  /// Asks the peer for a sign of life. False if the version has no way to.
  virtual bool ping() { return false; }
};

/// Refuses a head that is over the limit.
void refuse_large_head(HttpHandler& handler, RequestHead& head, Responder& responder);

}  // namespace byname::detail
