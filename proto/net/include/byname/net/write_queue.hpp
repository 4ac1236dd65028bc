#pragma once

#include <sys/uio.h>

#include <byname/memory/buffer.hpp>
#include <memory>
#include <span>
#include <vector>

namespace byname::detail {

/// Output that is to leave in as few writes as can be: small pieces copied together, and large ones
/// where they lie.
class WriteQueue {
 public:
  /// From this size up, pointing at bytes is cheaper than copying them.
  static constexpr std::size_t worth_sharing = std::size_t{8} << 10U;

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  void append(std::string_view bytes) {
    filling_.copied.append(bytes);
    size_ += bytes.size();
  }
  /// `bytes` lie within `owner`.
  void append(std::shared_ptr<const Buffer> owner, std::string_view bytes);

  /// The next pieces to write, valid until `consume`. The queue must not be empty.
  std::span<const iovec> front();
  void consume(std::size_t bytes);

 private:
  struct Batch {
    struct Shared {
      std::shared_ptr<const Buffer> owner;
      std::string_view bytes;
      /// How much of `copied` goes before it.
      std::size_t after;
    };
    Buffer copied;
    std::vector<Shared> shared;
  };

  Batch filling_;
  Batch sending_;
  std::vector<iovec> pieces_;
  std::size_t next_piece_ = 0;
  /// The first of `sending_.shared` that has not left, and so still keeps its owner.
  std::size_t next_shared_ = 0;
  std::size_t size_ = 0;
};

}  // namespace byname::detail
