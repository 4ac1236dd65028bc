#pragma once

#include <byname/http/metadata.hpp>
#include <memory>
#include <span>

// One HTTP request and its response, whichever version carries them. All of it runs on one loop.

namespace byname::detail {

/// The views last only while the request's exchange is being made.
struct RequestHead {
  bool http2 = false;
  std::string_view method;
  /// With any query string.
  std::string_view path;
  /// `:authority`, or the Host header.
  std::string_view host;
  /// Every other header.
  HeaderBlock headers;
};

/// The HTTP version's side of an exchange. No function calls back into the exchange, and each
/// copies its headers. A response may end before the request has; the rest of the request is then
/// dropped.
class Responder {
 public:
  /// A whole response. With an empty body over HTTP/2, the headers alone end the stream.
  virtual void respond(int status, std::span<const Header> headers, Buffer body) = 0;

  /// Or a response in parts: `start`, any number of `send`s, then `finish`.
  virtual void start(int status, std::span<const Header> headers) = 0;
  virtual void send(Buffer bytes) = 0;
  /// HTTP/1.0 drops the trailers.
  virtual void finish(std::span<const Header> trailers) = 0;

  /// Holds the peer back, though bytes already on their way still arrive.
  virtual void pause_request() = 0;
  virtual void resume_request() = 0;
  /// Lets the peer send this many more bytes without asking, paused or not.
  virtual void expect_request(std::size_t /*bytes*/) {}

 protected:
  ~Responder() = default;
};

/// The handler's side. It is destroyed when the response has gone or the peer has, and never from
/// within one of its own functions or its responder's. After its response ends it gets no more
/// data.
class Exchange : public Pooled {
 public:
  virtual ~Exchange() = default;

  virtual void on_data(std::string_view /*bytes*/) {}
  virtual void on_end() {}
  /// This many more bytes given to `send` have been passed on to the connection.
  virtual void on_sent(std::size_t /*bytes*/) {}
  /// The connection is being retired.
  virtual void on_drain() {}
  /// What would tell the peer why a response that has begun is cut short; none if nothing can.
  virtual HeaderBlock trailers_for(const Status& /*failure*/) const { return {}; }
  /// Whether the peer may take as long as it likes before it sends more.
  virtual bool reads_a_stream() const { return false; }
};

/// Adds a header, whose key is lower case, trimmed and with a "-bin" value decoded. One that is not
/// base64 is left out, as gRPC's own servers do.
void add_request_header(HeaderBlock& metadata, std::string_view key, std::string_view value);

/// The Date header for a response with these headers. It is empty if they have one, or are gRPC's,
/// whose callers would take it for metadata.
std::string_view date_for(std::span<const Header> headers);

/// Answers with one line of plain text.
void respond_with_text(Responder& responder, int status, std::string_view line);

}  // namespace byname::detail
