#pragma once

#include <byname/client/detail/endpoint.hpp>

namespace byname {

/// The replies of a call that streams, for a caller that must not wait: each read is a `Future`.
/// Only one may be under way. Destroying the stream, or cancelling a read, cancels the call.
template <class T>
class AsyncReplyStream {
 public:
  using Item = typename detail::remote::CallReturning<T>::Stored;

  /// The next item. Nothing once the call has succeeded; the failure once it has failed.
  Future<std::optional<Item>> read() {
    using Next = std::optional<Item>;
    const auto operation = std::make_shared<detail::remote::CallReturning<Next>>();
    Item& item = operation->value.emplace(detail::initial_value<Item>());
    stream_->read(
        {operation, std::addressof(item), [](void* next) { static_cast<Next*>(next)->reset(); }});
    return endpoint_.future_of<Next>(operation);
  }

  /// Unless the call has ended, it ends as CANCELLED and the method's stop token fires.
  void cancel() { stream_->cancel(); }
  /// The headers and trailers that the method added, once `read` has reached the end.
  const Metadata& metadata() const { return stream_->metadata(); }

 protected:
  friend class detail::remote::CallsByName;

  AsyncReplyStream(detail::remote::Endpoint endpoint,
                   std::unique_ptr<detail::remote::AsyncItemStream> stream)
      : endpoint_(std::move(endpoint)), stream_(std::move(stream)) {}

  detail::remote::Endpoint endpoint_;
  std::unique_ptr<detail::remote::AsyncItemStream> stream_;
};

/// The same for a call whose requests stream. One write may be under way beside one read.
template <class In, class Out>
class AsyncDuplex : public AsyncReplyStream<Out> {
 public:
  /// Copies the item, and ends once there is room for another. False once the call has ended:
  /// `read` or `finish` then says how.
  Future<bool> write(const In& item) {
    const auto operation = std::make_shared<detail::remote::CallReturning<bool>>();
    this->stream_->write(operation, detail::remote::Argument::of(item));
    return this->endpoint_.template future_of<bool>(operation);
  }

  /// Tells the method that no more items come.
  void close() { this->stream_->close(); }

  /// For a method with one reply: closes, and gives that.
  Future<Out> finish() {
    close();
    const auto operation = std::make_shared<detail::remote::CallReturning<Out>>();
    this->stream_->read({operation, operation->result});
    return this->endpoint_.template future_of<Out>(operation);
  }

 private:
  friend class detail::remote::CallsByName;

  AsyncDuplex(detail::remote::Endpoint endpoint,
              std::unique_ptr<detail::remote::AsyncItemStream> stream)
      : AsyncReplyStream<Out>(std::move(endpoint), std::move(stream)) {}
};

}  // namespace byname
