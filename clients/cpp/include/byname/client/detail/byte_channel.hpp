#pragma once

#include <byname/client/detail/pending_call.hpp>
#include <byname/codec/codec.hpp>

// All that the client needs of a transport, in terms of bytes.

namespace byname::detail::remote {

/// A gRPC path, and what the server is told about the messages sent to it.
struct GrpcRoute {
  std::string path;
  /// The signature that the messages follow, or 0 to accept any.
  std::uint64_t id = 0;
  Format format = Format::protobuf;
};

/// `method` is a full dotted name.
GrpcRoute route_to(const std::string& method);

/// The header for the options' token, or empty. Throws `Error` if it cannot be one.
std::string authorization_of(const ClientOptions& options);

bool asks_for_tls(const ClientOptions& options);

/// Gives `add` the key and value of each header that a call has beyond gRPC's own.
void for_each_header(std::string_view authorization, const GrpcRoute& route,
                     const EncodedRequest& request,
                     FunctionRef<void(std::string_view, std::string_view)> add);

inline Status deadline_passed() { return {Code::deadline_exceeded, "the deadline passed"}; }
inline Status caller_cancelled() { return {Code::cancelled, "the caller cancelled the call"}; }

struct AttemptOutcome {
  Status status;
  /// The server said that the method never ran, or the request was never sent.
  bool not_started = false;
  /// The server refused it for being busy.
  bool overloaded = false;
};

/// A stream whose operations wait. One thread may write while another reads; any may cancel.
class ByteStream {
 public:
  virtual ~ByteStream() = default;
  virtual bool write(std::string_view message) = 0;
  virtual void close() = 0;
  /// The next message, valid until the next read.
  virtual std::optional<std::string_view> read() = 0;
  /// Once, after a read has failed.
  virtual AttemptOutcome finish() = 0;
  /// The headers and trailers, after `finish`.
  virtual Metadata metadata() const = 0;
  virtual void cancel() = 0;
};

/// A stream whose operations end as events: one write or close, and one read, at a time.
class EventStream {
 public:
  enum class Step : std::uint8_t { started, written, read, finished };

  virtual ~EventStream() = default;
  /// Where to put the message that `write` sends.
  virtual Output& outgoing() = 0;
  virtual void write() = 0;
  /// Ends as `written`.
  virtual void close() = 0;
  virtual void read() = 0;
  /// What the last read brought, valid until the next.
  virtual std::string_view message() = 0;
  virtual void finish() = 0;
  virtual AttemptOutcome outcome() const = 0;
  /// Whether its own connection is known to be going, though the channel may have a newer one.
  virtual bool draining() const { return false; }
  virtual void cancel() = 0;
};

/// Drives event streams from one thread. Each stream must outlive its operations.
class EventQueue {
 public:
  struct Event {
    /// Null after `wake`, and when the time is up.
    EventStream* stream = nullptr;
    EventStream::Step step = EventStream::Step::started;
    bool ok = false;
  };

  virtual ~EventQueue() = default;
  virtual std::unique_ptr<EventStream> open(const GrpcRoute& route,
                                            const EncodedRequest& request) = 0;
  virtual Event next(Deadline until) = 0;
  /// Makes `next` return. Any thread may call it.
  virtual void wake() = 0;
};

/// A connection that is kept up. Safe to share between threads; it must outlive what it opens.
class ByteChannel {
 public:
  /// What it returns becomes the status of the call.
  using ReplyReader = FunctionRef<Status(std::string_view)>;

  virtual ~ByteChannel() = default;

  virtual AttemptOutcome call(const GrpcRoute& route, const EncodedRequest& request,
                              ReplyReader read_reply) = 0;
  /// Unless the caller writes the stream, this sends the request as its only message.
  virtual std::unique_ptr<ByteStream> open(const GrpcRoute& route, const EncodedRequest& request,
                                           Form form) = 0;
  virtual std::unique_ptr<EventQueue> events() = 0;

  /// False from when the server sends GOAWAY, or the connection drops, until there is a new one.
  virtual bool connected() = 0;
  /// Sleeps, and lends the thread to the transport, which reads only while it has one.
  virtual void pause(Deadline until) = 0;
};

}  // namespace byname::detail::remote
