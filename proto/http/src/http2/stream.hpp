#pragma once

#include <nghttp2/nghttp2.h>

#include <boost/intrusive/list_hook.hpp>
#include <byname/http/outgoing_body.hpp>

#include "http2/windows.hpp"

namespace byname::detail {

/// One HTTP/2 stream: it gathers the request's head, feeds its exchange and holds the response
/// until flow control lets it go.
class Http2Stream final : public boost::intrusive::list_base_hook<>,
                          public Pooled,
                          private Responder,
                          private Timer {
 public:
  Http2Stream(Connection& connection, HttpHandler& handler, nghttp2_session* session,
              std::int32_t id, const ReceiveWindows& windows);
  ~Http2Stream();

  /// False if the headers are so far over the limit that they deserve no answer.
  bool on_header(std::string_view key, std::string_view value);
  void on_head_complete();
  void on_data(std::string_view bytes);
  void on_padding(std::size_t bytes);
  void on_request_end();
  /// After the last frame of the response has gone.
  void on_response_end();
  void on_drain();
  /// Writes the payload of the DATA frame that `read_body` last sized.
  void write_body(std::size_t length);
  /// Lets the peer send what it now may.
  void top_up_window();
  /// Resets the stream if the peer has stopped part way through its request.
  void end_if_request_stalled(bool connection_is_busy);
  /// Ends the response if some of it is waiting for the peer.
  void cut_if_unread(const Status& reason);

 private:
  void respond(int status, std::span<const Header> headers, Buffer body) override;
  void start(int status, std::span<const Header> headers) override;
  void send(Buffer bytes) override;
  void finish(std::span<const Header> trailers) override;
  void pause_request() override { paused_ = true; }
  void resume_request() override;
  void expect_request(std::size_t bytes) override;

  /// Sends the response that `respond` held back.
  void expire() override;
  void submit_head(int status, std::span<const Header> headers, bool has_body,
                   std::optional<std::size_t> length);
  void reset_for_stalling();
  void count_unsent();
  void wake_body();
  ssize_t read_body(std::size_t room, std::uint32_t& flags);
  std::size_t unsent() const { return body_.unsent(); }

  Connection& connection_;
  HttpHandler& handler_;
  nghttp2_session* session_;
  const std::int32_t id_;
  const ReceiveWindows& windows_;
  const std::size_t max_head_bytes_;
  /// When it was first seen waiting for the peer, and the bytes moved since.
  std::optional<Clock::time_point> waiting_since_;
  std::size_t moved_ = 0;

  /// These two until the head is complete.
  HeaderBlock pseudo_headers_;
  HeaderBlock headers_;
  bool has_head_ = false;
  std::size_t head_bytes_ = 0;
  /// The peer may send this much more than the connection's setting for every stream.
  std::int64_t window_offset_ = 0;
  /// What is left of a message that has been given room.
  std::size_t expected_ = 0;
  bool head_only_ = false;
  bool request_ended_ = false;
  bool paused_ = false;
  bool discards_request_ = false;

  int held_status_ = 0;
  HeaderBlock held_headers_;
  bool finished_ = false;
  bool body_deferred_ = false;
  bool takes_turns_ = false;
  OutgoingBody body_;
  HeaderBlock trailers_;
  /// What the handler has been told.
  std::int64_t counted_head_ = 0;
  std::int64_t counted_unsent_ = 0;

  std::unique_ptr<Exchange> exchange_;
};

}  // namespace byname::detail
