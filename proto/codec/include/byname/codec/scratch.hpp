#pragma once

#include <byname/reflection/type.hpp>
#include <memory_resource>

namespace byname {

/// Owns what decoded views point at when they cannot point into the input. It allocates nothing
/// until it is asked, and frees everything at once.
class Scratch {
 public:
  explicit Scratch(std::pmr::memory_resource* memory = std::pmr::get_default_resource())
      : memory_(memory) {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { clear(); }

  void* allocate(std::size_t size, std::size_t alignment = 1);
  std::string_view keep(std::string_view bytes);
  /// `count` initial values of `type` in a row, destroyed by `clear`.
  void* make(Type type, std::size_t count = 1);

  void clear() {
    if (chunks_ != nullptr) release();
  }

 private:
  struct Chunk;
  struct Values;
  void release();

  std::pmr::memory_resource* memory_;
  Chunk* chunks_ = nullptr;
  Values* values_ = nullptr;
};

}  // namespace byname
