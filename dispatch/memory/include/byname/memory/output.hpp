#pragma once

#include <cstddef>
#include <cstring>
#include <string>
#include <string_view>

namespace byname {

/// Contiguous bytes that an encoder appends to. A subclass supplies the memory.
class Output {
 public:
  char* data() const { return data_; }
  std::size_t size() const { return size_; }
  std::size_t capacity() const { return capacity_; }
  bool empty() const { return size_ == 0; }
  std::string_view view() const { return {data_, size_}; }

  /// Room for `count` bytes past the end, where it returns. Earlier pointers may go stale.
  char* reserve(std::size_t count) {
    if (capacity_ - size_ < count) [[unlikely]] {
      grow(size_ + count);
    }
    return data_ + size_;
  }
  /// Moves the end, within the capacity.
  void set_size(std::size_t size) { size_ = size; }

  void append(std::string_view bytes) {
    if (bytes.empty()) return;
    std::memcpy(reserve(bytes.size()), bytes.data(), bytes.size());
    size_ += bytes.size();
  }
  void push_back(char byte) {
    *reserve(1) = byte;
    ++size_;
  }

 protected:
  Output() = default;
  Output(const Output&) = default;
  Output& operator=(const Output&) = default;
  ~Output() = default;

  /// Makes the capacity at least `needed`, geometrically, and keeps the first `size()` bytes.
  virtual void grow(std::size_t needed) = 0;

  char* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

/// An `Output` on the heap.
class StringOutput final : public Output {
 public:
  StringOutput() = default;
  StringOutput(const StringOutput&) = delete;
  StringOutput& operator=(const StringOutput&) = delete;

  /// Hands the bytes over, and leaves this empty.
  std::string take();

 private:
  void grow(std::size_t needed) override;

  std::string bytes_;
};

}  // namespace byname
