#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <byname/http/client_stream.hpp>
#include <byname/net/client_socket.hpp>

struct nghttp2_session;

namespace byname::detail {

/// The client's end of an HTTP/2 connection that carries gRPC calls. It never blocks: its owner
/// waits for its socket, and flushes after any use of it or of its streams. One thread at a time.
class ClientConnection {
 public:
  /// A `keepalive` of 0 sends no pings.
  ClientConnection(std::unique_ptr<ClientSocket> socket, Clock::duration keepalive);
  ClientConnection(const ClientConnection&) = delete;
  ClientConnection& operator=(const ClientConnection&) = delete;
  ~ClientConnection();

  /// Whether the server's settings have come, which shows that it has accepted this client.
  bool is_established() const { return is_established_; }
  /// False once the server has sent GOAWAY, or the connection has failed or used up its ids.
  bool takes_streams() const;
  bool is_over() const { return streams_.empty() && !takes_streams(); }
  /// Empty unless it has failed.
  const std::string& failure() const { return failure_; }

  /// The stream stays here until it ends or is destroyed.
  void start(ClientStream& stream, Clock::time_point now);

  /// Only for waiting on.
  ClientSocket& socket() const { return *socket_; }
  /// Reads once. Returns whether anything came.
  bool receive(Clock::time_point now);
  /// Reads what has arrived, within reason.
  void catch_up(Clock::time_point now);
  /// Writes what flow control allows and the socket will take.
  void flush();

  /// When `keep_alive` next has something to do.
  Clock::time_point keepalive_due() const;
  /// Pings a quiet server, or gives it up, if it is time to.
  void keep_alive(Clock::time_point now);

 private:
  friend class ClientStream;
  struct Callbacks;

  void resume(ClientStream& stream);
  void consume(const ClientStream& stream, std::size_t bytes);
  void remove(ClientStream& stream);

  ClientStream* find(std::int32_t id) const;
  void make_output();
  void note_written(std::size_t bytes);
  void refuse_streams_after(std::int32_t last_id);
  void fail(std::string cause);

  const std::unique_ptr<ClientSocket> socket_;
  nghttp2_session* session_ = nullptr;
  boost::unordered_flat_map<std::int32_t, ClientStream*> streams_;
  bool is_established_ = false;
  std::string failure_;
  /// What a GOAWAY from either end gave as the fault.
  std::string fault_;

  WriteQueue output_;
  std::uint64_t written_ = 0;
  /// The streams that have bytes in `output_`.
  std::vector<ClientStream*> leaving_;

  const Clock::duration keepalive_;
  /// Since the server last spoke, or was pinged. Time with no call open is not counted.
  Clock::time_point quiet_since_;
  Clock::time_point idle_since_;
  bool pinged_ = false;
};

}  // namespace byname::detail
