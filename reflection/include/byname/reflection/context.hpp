#pragma once

#include <byname/reflection/detail/slicing.hpp>
#include <byname/reflection/status.hpp>
#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <typeinfo>
#include <utility>
#include <vector>

namespace byname {

/// Who is calling, as a token, a client certificate or `Options::authenticate` showed.
struct Caller {
  std::string name;
  std::vector<std::string> roles;
  /// From then on its requests are refused, and its streams end.
  std::optional<std::chrono::system_clock::time_point> expires = std::nullopt;
};

/// What a method may know of, and add to, its call. Valid until the method finishes. The base
/// class is the context of an in-process call: no deadline, no peer, nobody to send metadata to.
class Context {
 public:
  using Clock = std::chrono::steady_clock;

  virtual ~Context() = default;

  /// The method's full name, such as "shop.Inventory.find".
  virtual std::string_view method() const { return {}; }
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

  /// This call's own `T`, made on first use, which interceptors and the method share.
  template <class T>
  T& local() {
    return *static_cast<T*>(
        find_local(typeid(T), []() -> std::shared_ptr<void> { return std::make_shared<T>(); }));
  }

  /// Sets up a thread for a call's method, until what it returns is dropped.
  using ThreadScope = std::function<std::shared_ptr<void>()>;
  /// For an interceptor's `before`, to hand thread-local state to the method. `enter` is called on
  /// the method's thread each time that the method starts or resumes. It may outlive the call.
  virtual void add_thread_scope(const ThreadScope& /*enter*/) {}

 private:
  struct Local;
  void* find_local(const std::type_info& type, std::shared_ptr<void> (*make)());

  std::shared_ptr<Local> locals_;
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
