#pragma once

#include <byname/http/exchange.hpp>
#include <byname/net/connection.hpp>

#include "http1/request_parser.hpp"

namespace byname::detail {

/// Writes the response to one HTTP/1 request.
class Http1Response final : public Responder {
 public:
  Http1Response(Connection& connection, const ParsedHead& head);

  void respond(int status, std::span<const Header> headers, Buffer body) override;
  void start(int status, std::span<const Header> headers) override;
  void send(Buffer bytes) override;
  void finish(std::span<const Header> trailers) override;
  void pause_request() override { paused_ = true; }
  void resume_request() override;

  /// Tells a peer that is waiting for it to send its body, unless it has been answered.
  void invite_body();
  void end_request() { can_skip_body_ = true; }
  /// This is the connection's last response.
  void make_last() { is_last_ = true; }

  bool started() const { return started_; }
  bool ended() const { return ended_; }
  bool paused() const { return paused_ && !ended_; }
  bool is_last() const { return is_last_; }
  /// The bytes given to `send` since this was last asked.
  std::size_t take_sent() { return std::exchange(sent_, 0); }

 private:
  void write_head(int status, std::span<const Header> headers);
  void write_headers(std::span<const Header> headers);
  void write_body(Buffer bytes);

  Connection& connection_;
  WriteQueue& output_;
  const bool is_http11_;
  const bool has_body_;
  bool is_last_;
  /// Whether reading past the rest of the request costs less than a new connection.
  bool can_skip_body_;
  bool started_ = false;
  bool ended_ = false;
  bool paused_ = false;
  std::size_t sent_ = 0;
};

}  // namespace byname::detail
