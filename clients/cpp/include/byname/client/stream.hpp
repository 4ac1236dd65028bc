#pragma once

#include <byname/client/detail/item_stream.hpp>
#include <iterator>

namespace byname {

/// The replies of a call that streams: read them one by one, or in a range-for. Destroying it
/// cancels the call. One thread reads at a time, and any thread may cancel.
template <class T>
class ReplyStream {
 public:
  using Item = typename detail::remote::CallReturning<T>::Stored;

  class Iterator {
   public:
    using value_type = Item;
    using difference_type = std::ptrdiff_t;

    explicit Iterator(ReplyStream& stream) : stream_(&stream), item_(stream.read()) {}
    Item& operator*() const { return *item_; }
    Iterator& operator++() {
      item_ = stream_->read();
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t /*end*/) const { return !item_; }

   private:
    ReplyStream* stream_;
    mutable std::optional<Item> item_;
  };

  /// Waits for the next item. Nothing once the call has succeeded; `Error` once it has failed.
  std::optional<Item> read() {
    std::optional<Item> item(detail::initial_value<Item>());
    if (!stream_->read(std::addressof(*item))) item.reset();
    return item;
  }

  Iterator begin() { return Iterator(*this); }
  std::default_sentinel_t end() const { return {}; }

  /// Unless the call has ended, it ends as CANCELLED and the method's stop token fires.
  void cancel() { stream_->cancel(); }
  /// The headers and trailers that the method added, once `read` has reached the end.
  const Metadata& metadata() const { return stream_->metadata(); }

 protected:
  friend class detail::remote::CallsByName;

  explicit ReplyStream(std::unique_ptr<detail::remote::ItemStream> stream)
      : stream_(std::move(stream)) {}

  std::unique_ptr<detail::remote::ItemStream> stream_;
};

/// A call whose requests stream. One thread may write while another reads.
template <class In, class Out>
class Duplex : public ReplyStream<Out> {
 public:
  /// Waits for room. False once the call has ended: `read` or `finish` then says how.
  bool write(const In& item) { return this->stream_->write(detail::remote::Argument::of(item)); }

  /// Tells the method that no more items come.
  void close() { this->stream_->close(); }

  /// For a method with one reply: closes, and waits for it.
  Out finish() {
    close();
    auto reply = this->read();
    if (!reply || this->read()) {
      throw Error(Code::failed_precondition, "finish() needs exactly one reply; use read()");
    }
    if constexpr (!std::is_void_v<Out>) return std::move(*reply);
  }

 private:
  friend class detail::remote::CallsByName;

  explicit Duplex(std::unique_ptr<detail::remote::ItemStream> stream)
      : ReplyStream<Out>(std::move(stream)) {}
};

}  // namespace byname
