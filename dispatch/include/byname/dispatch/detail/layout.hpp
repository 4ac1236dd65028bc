#pragma once

#include <byname/reflection/method.hpp>

namespace byname::detail {

/// Where a signature's arguments and result lie in a frame. Methods of one signature share one
/// layout, which lives for the whole process.
struct Layout {
  struct Slot {
    Type type;
    std::size_t offset;
  };

  std::size_t size = 0;
  std::size_t alignment = 1;
  /// One for each C++ parameter.
  std::vector<std::size_t> offsets;
  std::size_t result_offset = 0;
  /// The slots that zeroing does not build, or that need destroying.
  std::vector<Slot> managed;

  static const Layout& of(const Method& method);
  /// How many layouts exist.
  static std::size_t count();
};

/// A pooled frame in which every slot holds its type's initial value.
class Frame {
 public:
  explicit Frame(const Layout& layout);
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;
  ~Frame() { release(layout_.managed.size()); }

  std::byte* base() const { return base_; }
  void* argument(std::size_t position) const { return base_ + layout_.offsets[position]; }
  void* result() const { return base_ + layout_.result_offset; }

 private:
  void release(std::size_t built) noexcept;

  const Layout& layout_;
  void* block_;
  std::byte* base_;
};

}  // namespace byname::detail
