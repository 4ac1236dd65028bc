#pragma once

#include <byname/http/message_reader.hpp>
#include <byname/http/metadata.hpp>
#include <byname/http/outgoing_body.hpp>
#include <byname/net/timer.hpp>

namespace byname::detail {

class ClientConnection;

/// A gRPC call as its caller sees it: messages out, messages in, and a status. It never blocks.
/// Destroying it cancels the call. It shares its connection's rule of one thread at a time.
class ClientStream {
 public:
  class Observer {
   public:
    /// The answer to one of the questions below may have changed.
    virtual void on_change() = 0;

   protected:
    ~Observer() = default;
  };

  /// `head` is the request's headers, but for its timeout, with binary values not yet in base64.
  ClientStream(HeaderBlock head, Clock::time_point deadline, std::size_t max_message_bytes,
               Observer& observer);
  ClientStream(const ClientStream&) = delete;
  ClientStream& operator=(const ClientStream&) = delete;
  ~ClientStream();

  /// Takes the bytes of messages, with their prefixes.
  void send(Buffer& bytes);
  /// The same with no copy, before the stream is on a connection and before any other `send`.
  void send_first(std::shared_ptr<const Buffer> bytes) { body_.share(std::move(bytes)); }
  /// Ends the request.
  void close();
  /// The next message, valid until the next call.
  std::optional<std::string_view> take_message();
  /// Ends the call now, unless it has ended and all of it was read.
  void abort(Status cause);
  /// Ends the call, leaving the messages that have arrived. Only the first counts.
  void end(Status status);

  Clock::time_point deadline() const { return deadline_; }
  /// Whether its headers have been handed to a connection's output.
  bool started() const { return started_; }
  /// Whether the socket has taken all that was sent.
  bool written() const { return started_ && body_.unsent() == 0 && !leaves_at_; }
  /// Whether its connection takes no new streams, as after a GOAWAY.
  bool draining() const;
  bool has_message() const { return !unread_.empty() || !inbox_.empty(); }
  std::size_t messages_received() const { return messages_received_; }
  bool ended() const { return status_.has_value(); }

  // Once it has ended.
  const Status& status() const { return *status_; }
  /// Whether it was never sent, or HTTP/2 says that the server never looked at it.
  bool unprocessed() const { return !started_ || (refused_ && !answered_); }
  /// The headers and trailers, without gRPC's own.
  const HeaderBlock& metadata() const { return metadata_; }

 private:
  friend class ClientConnection;

  void on_header(std::string_view key, std::string_view value);
  void on_data(std::string_view bytes);
  void on_response_end();
  void on_reset(std::uint32_t error);
  bool is_grpc() const { return http_status_ == 200 && has_grpc_type_; }
  Status response_status() const;
  /// Lets the server send more, unless much is waiting to be read.
  void open_window();
  void leave_connection();

  const HeaderBlock head_;
  const Clock::time_point deadline_;
  const std::size_t max_message_bytes_;
  Observer& observer_;
  /// Null before it is on a connection, and once it has ended.
  ClientConnection* connection_ = nullptr;
  std::int32_t id_ = 0;
  /// Whether it can leave the connection without a reset.
  bool is_closed_on_wire_ = false;

  OutgoingBody body_;
  /// How much the connection will have written once the last of `body_` has left its output.
  std::optional<std::uint64_t> leaves_at_;
  bool started_ = false;
  bool closed_ = false;
  bool body_deferred_ = false;

  bool answered_ = false;
  bool refused_ = false;
  bool has_grpc_type_ = false;
  bool has_encoding_ = false;
  int http_status_ = 0;
  std::optional<Code> code_;
  std::string text_;
  HeaderBlock metadata_;
  std::size_t header_bytes_ = 0;
  std::optional<Status> status_;

  MessageReader reader_;
  BufferQueue inbox_;
  /// `unread_` lies in `taken_`.
  Buffer taken_;
  std::string_view unread_;
  Buffer inflated_;
  std::size_t messages_received_ = 0;
  /// Bytes for which the server has not been given window again.
  std::size_t withheld_ = 0;
};

}  // namespace byname::detail
