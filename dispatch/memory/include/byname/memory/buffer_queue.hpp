#pragma once

#include <byname/memory/buffer.hpp>
#include <list>

namespace byname::detail {

/// Buffers in order. Small ones are joined, and a large one is never copied.
class BufferQueue {
 public:
  bool empty() const { return size_ == 0; }
  /// In bytes.
  std::size_t size() const { return size_; }

  /// Leaves `bytes` empty, though it may keep memory for reuse.
  void push(Buffer& bytes) {
    size_ += bytes.size();
    if (!last_.empty() && !bytes.empty() && last_.size() + bytes.size() > largest_joined) {
      earlier_.push_back(std::move(last_));
    }
    last_.take(bytes);
  }

  /// One or more of the buffers that were pushed, each whole. Empty if the queue is.
  Buffer pop() {
    Buffer first = std::move(earlier_.empty() ? last_ : earlier_.front());
    if (!earlier_.empty()) earlier_.pop_front();
    size_ -= first.size();
    return first;
  }

 private:
  static constexpr std::size_t largest_joined = std::size_t{64} << 10U;

  std::list<Buffer> earlier_;
  Buffer last_;
  std::size_t size_ = 0;
};

}  // namespace byname::detail
