#pragma once

#include <byname/memory/buffer_queue.hpp>
#include <byname/net/write_queue.hpp>

namespace byname::detail {

/// The body of a request or a response, held until flow control lets it go. A large buffer is
/// never copied.
class OutgoingBody {
 public:
  /// Leaves `bytes` empty.
  void push(Buffer& bytes) { queued_.push(bytes); }
  /// Only while nothing is unsent.
  void share(std::shared_ptr<const Buffer> bytes) {
    large_ = std::move(bytes);
    front_ = large_->view();
  }

  std::size_t unsent() const { return front_.size() + queued_.size(); }
  /// A buffer is freed only when all of it has left.
  std::size_t held() const { return queued_.size() + (large_ ? large_->size() : front_.size()); }

  /// How much the next `write` can take.
  std::size_t ready() {
    if (front_.empty()) {
      small_ = queued_.pop();
      front_ = small_.view();
      if (front_.size() >= WriteQueue::worth_sharing) {
        large_ = std::allocate_shared<Buffer>(std::pmr::polymorphic_allocator(pooled_memory()),
                                              std::move(small_));
      }
    }
    return front_.size();
  }

  void write(std::size_t length, WriteQueue& output) {
    const std::string_view bytes = front_.substr(0, length);
    large_ ? output.append(large_, bytes) : output.append(bytes);
    front_.remove_prefix(length);
    if (front_.empty()) large_ = nullptr;
  }

 private:
  /// It lies in `small_` or `large_`.
  std::string_view front_;
  Buffer small_;
  std::shared_ptr<const Buffer> large_;
  BufferQueue queued_;
};

}  // namespace byname::detail
