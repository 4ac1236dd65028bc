#pragma once

#include <byname/client/detail/pending_call.hpp>

namespace byname::detail::remote {

/// The part of a stream that does not depend on its items' types. Destroying it cancels the call.
class ItemStream {
 public:
  virtual ~ItemStream() = default;
  virtual bool read(void* item) = 0;
  virtual bool write(const Argument& item) = 0;
  virtual void close() = 0;
  virtual void cancel() = 0;
  virtual const Metadata& metadata() const = 0;
};

/// The same for a stream whose reads and writes end later, each as a `PendingCall`.
class AsyncItemStream {
 public:
  struct Read {
    std::shared_ptr<PendingCall> operation;
    void* item = nullptr;
    /// Given the operation's result if no item is left. Null to need exactly one item.
    void (*on_end)(void* result) = nullptr;
  };

  virtual ~AsyncItemStream() = default;
  virtual void read(Read request) = 0;
  /// The operation's result is a `bool`.
  virtual void write(std::shared_ptr<PendingCall> operation, const Argument& item) = 0;
  virtual void close() = 0;
  virtual void cancel() = 0;
  virtual const Metadata& metadata() const = 0;
};

}  // namespace byname::detail::remote
