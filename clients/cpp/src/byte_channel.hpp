#pragma once

#include <byname/client/detail/pending_call.hpp>
#include <byname/codec/codec.hpp>

// All that the client needs of grpc++, in terms of bytes. One source includes its headers.

namespace byname::detail::remote {

/// A gRPC path, and what the server is told about the messages sent to it.
struct GrpcRoute {
  struct Path;
  std::shared_ptr<const Path> path;
  /// The signature that the messages follow, or 0 to accept any.
  std::uint64_t id = 0;
  Format format = Format::protobuf;
};

/// UNKNOWN for a number that is no code.
inline Code to_code(int number) {
  return static_cast<std::size_t>(number) < code_count ? static_cast<Code>(number) : Code::unknown;
}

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
  virtual bool read(std::string& message) = 0;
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
  virtual std::unique_ptr<EventStream> open(const std::string& method,
                                            const Metadata& metadata) = 0;
  virtual Event next(Deadline until) = 0;
  /// Makes `next` return. Any thread may call it.
  virtual void wake() = 0;
};

/// A connection that gRPC keeps up. Safe to share between threads; it must outlive what it opens.
class ByteChannel {
 public:
  /// Throws `Error` for options that cannot work.
  static std::shared_ptr<ByteChannel> connect(std::string_view address,
                                              const ClientOptions& options);
  virtual ~ByteChannel() = default;

  /// `method` is a full dotted name.
  virtual GrpcRoute route(const std::string& method) = 0;
  virtual AttemptOutcome call(const GrpcRoute& route, const EncodedRequest& request,
                              std::string& reply) = 0;
  /// Unless the caller writes the stream, this sends the request as its only message.
  virtual std::unique_ptr<ByteStream> open(const GrpcRoute& route, const EncodedRequest& request,
                                           Form form) = 0;
  virtual std::unique_ptr<EventQueue> events() = 0;

  /// False from when the server sends GOAWAY, or the connection drops, until there is a new one.
  virtual bool connected() = 0;
  /// Sleeps, lending the thread to gRPC, which connects and reads only while some thread waits.
  virtual void pause(Deadline until) = 0;
};

}  // namespace byname::detail::remote
