#pragma once

#include <byname/reflection/detail/slicing.hpp>
#include <byname/reflection/status.hpp>
#include <chrono>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace byname {

/// Who is calling, as a token or a client certificate showed.
struct Caller {
  std::string name;
  std::vector<std::string> roles;
};

/// What a method may know of, and add to, its call. Valid until the method finishes. The base
/// class is the context of an in-process call: no deadline, no peer, nobody to send metadata to.
class Context {
 public:
  using Clock = std::chrono::steady_clock;

  virtual ~Context() = default;

  virtual std::optional<Clock::time_point> deadline() const { return std::nullopt; }
  /// Stopped when the caller cancels or leaves, the deadline passes, or the grace period ends.
  virtual std::stop_token stop_token() { return {}; }
  /// The caller's address, such as `127.0.0.1:40312`.
  virtual std::string_view peer() const { return {}; }
  /// Null if the caller has no identity.
  virtual const Caller* caller() const { return nullptr; }

  /// Request metadata in the order sent. Keys are lower case, and `-bin` values are decoded.
  /// Credentials are left out.
  virtual std::vector<std::pair<std::string_view, std::string_view>> metadata() const { return {}; }
  /// The first value of `key`, which may be in any case.
  std::optional<std::string_view> metadata(std::string_view key) const;

  /// Metadata for the caller. Headers leave with the first message. Throws `Error` for a key or
  /// value that gRPC could not carry, or a key that the protocols reserve.
  virtual void add_header(std::string_view /*key*/, std::string_view /*value*/) {}
  virtual void add_trailer(std::string_view /*key*/, std::string_view /*value*/) {}

  /// Whether the request, or the stream item last read, came compressed.
  virtual bool request_compressed() const { return false; }
  /// Compresses the reply, or later stream items, if the caller accepts gzip.
  virtual void compress_replies(bool /*enabled*/) {}
};

namespace detail {

/// The pipeline's side of a call's streams. Items are values of the method's item types.
class Stream {
 public:
  virtual ~Stream() = default;
};

/// For a plain method; a coroutine has an `AsyncStream`.
class BlockingStream : public Stream {
 public:
  /// Encodes the item and waits for room. False once the caller has gone or stalled.
  virtual bool write_blocking(const void* item) = 0;
};

}  // namespace detail

/// A stream of replies from a plain blocking method, which keeps its turn until it returns.
template <class T>
class Writer {
 public:
  explicit Writer(detail::Stream& stream)
      : stream_(static_cast<detail::BlockingStream*>(&stream)) {}

  /// Waits for room. Returns false once the caller has gone or has stalled past the limit.
  bool write(const T& item) {
    detail::refuse_derived(item);
    return stream_->write_blocking(std::addressof(item));
  }

 private:
  detail::BlockingStream* stream_;
};

}  // namespace byname
