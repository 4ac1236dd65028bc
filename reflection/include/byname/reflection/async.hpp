#pragma once

// Asio 1.81 uses std::exchange without including it.
#include <utility>
// Keep this order.
#include <boost/asio/awaitable.hpp>
#include <boost/asio/this_coro.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <byname/reflection/detail/thunk.hpp>

namespace byname {
namespace detail {

/// The pipeline's side of a coroutine call. Waits throw `Error` once the call is cancelled.
class AsyncStream : public Stream {
 public:
  /// Runs the method's body. The call finishes when the body does.
  virtual void spawn(boost::asio::awaitable<void> body) = 0;
  /// Encodes the item at once; the wait ends when there is room for another.
  virtual boost::asio::awaitable<void> write(const void* item) = 0;
  /// Decodes the next item over `item`; false at the end of the stream.
  virtual boost::asio::awaitable<bool> read(void* item) = 0;
};

}  // namespace detail

/// A coroutine method's stream of replies. Valid until the method finishes; one write at a time.
template <class T>
class Sink {
 public:
  explicit Sink(detail::Stream& stream) : stream_(static_cast<detail::AsyncStream*>(&stream)) {}

  /// Pauses while the caller is behind. Throws `Error` once the call is cancelled.
  boost::asio::awaitable<void> write(const T& item) const {
    detail::refuse_derived(item);
    return stream_->write(std::addressof(item));
  }

 private:
  detail::AsyncStream* stream_;
};

/// A coroutine method's stream of requests. Valid until the method finishes; one read at a time.
template <class T>
class Source {
 public:
  explicit Source(detail::Stream& stream) : stream_(static_cast<detail::AsyncStream*>(&stream)) {}

  /// Nothing once the caller has finished writing. Views in an item last until the next read.
  /// Throws `Error` for a bad item, and once the call is cancelled.
  boost::asio::awaitable<std::optional<T>> read() const { return read_from(stream_); }

 private:
  static boost::asio::awaitable<std::optional<T>> read_from(detail::AsyncStream* stream) {
    std::optional<T> item(detail::initial_value<T>());
    if (!co_await stream->read(std::addressof(*item))) item.reset();
    co_return item;
  }

  detail::AsyncStream* stream_;
};

namespace detail {

template <class T>
struct Special<Sink<T>> {
  static constexpr Use use = Use::sink;
  using Item = T;
};
template <class T>
struct Special<Source<T>> {
  static constexpr Use use = Use::source;
  using Item = T;
};

template <class T>
struct Returns<boost::asio::awaitable<T>> {
  using Value = typename Returns<T>::Value;
  static constexpr bool coroutine = true;
  static constexpr bool plain = false;

  static void store(boost::asio::awaitable<T> body, Invocation& invocation) {
    auto& stream = static_cast<AsyncStream&>(*invocation.stream);
    if constexpr (std::is_void_v<T>) {
      stream.spawn(std::move(body));
    } else {
      stream.spawn(keep_result(std::move(body), &invocation));
    }
  }

 private:
  static boost::asio::awaitable<void> keep_result(boost::asio::awaitable<T> body,
                                                  Invocation* invocation) {
    Returns<T>::store(co_await std::move(body), *invocation);
  }
};

}  // namespace detail
}  // namespace byname
