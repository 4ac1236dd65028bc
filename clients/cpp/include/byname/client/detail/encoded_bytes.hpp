#pragma once

#include <byname/memory/buffer.hpp>
#include <memory>

namespace byname::detail::remote {

/// An encoded message. A large one stays in the pooled block that it was encoded into, which the
/// transport sends from.
class EncodedBytes {
 public:
  EncodedBytes() = default;
  explicit EncodedBytes(std::string text) : bytes_(std::move(text)) {}

  /// Empties `draft`, and leaves room for gRPC's prefix. The message goes after that.
  static void start(Buffer& draft);
  /// Copies a small draft, and takes a large one's memory.
  static EncodedBytes finish(Buffer& draft);

  std::string_view view() const { return framed_ ? framed_->view().substr(prefix_size) : bytes_; }
  std::size_t size() const { return view().size(); }
  /// A large message with its prefix, or null.
  const std::shared_ptr<const Buffer>& framed() const { return framed_; }
  /// Frees the memory.
  void clear() {
    std::string().swap(bytes_);
    framed_.reset();
  }

 private:
  static constexpr std::size_t prefix_size = 5;

  std::string bytes_;
  std::shared_ptr<const Buffer> framed_;
};

}  // namespace byname::detail::remote
