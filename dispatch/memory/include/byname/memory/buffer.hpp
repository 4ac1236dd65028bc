#pragma once

#include <byname/memory/output.hpp>
#include <byname/memory/pool.hpp>

namespace byname::detail {

/// Bytes in a pooled block. An empty one holds no block.
class Buffer final : public Output {
 public:
  Buffer() = default;
  explicit Buffer(std::string_view bytes) { append(bytes); }
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    Buffer(std::move(other)).swap(*this);
    return *this;
  }
  ~Buffer() {
    if (data_ != nullptr) BlockPool::release(data_);
  }

  void swap(Buffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }
  /// Appends `other` and leaves it empty. It copies nothing if this was empty.
  void take(Buffer& other) {
    empty() ? swap(other) : append(other.view());
    other.set_size(0);
  }

 private:
  void grow(std::size_t needed) override;
};

}  // namespace byname::detail
