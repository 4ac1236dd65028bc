#pragma once

#include <cstdlib>
#include <new>

// Replaces the global allocator to count its calls. Include it from one source of a program.

inline thread_local std::size_t allocation_count = 0;
/// While it is set, this thread's plain `new` throws.
inline thread_local bool allocations_fail = false;

// NOLINTBEGIN(misc-definitions-in-headers): replacements may not be inline
[[gnu::noinline]] void* operator new(std::size_t size) {
  if (allocations_fail) throw std::bad_alloc();
  ++allocation_count;
  return std::malloc(size);
}
[[gnu::noinline]] void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return operator new(size);
}
[[gnu::noinline]] void* operator new(std::size_t size, std::align_val_t alignment) {
  ++allocation_count;
  const auto step = static_cast<std::size_t>(alignment);
  return std::aligned_alloc(step, (size + step - 1) / step * step);
}
[[gnu::noinline]] void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*size*/) noexcept { operator delete(block); }
void operator delete(void* block, std::align_val_t /*step*/) noexcept { operator delete(block); }
void operator delete(void* block, std::size_t /*size*/, std::align_val_t /*step*/) noexcept {
  operator delete(block);
}
// NOLINTEND(misc-definitions-in-headers)

template <class Work>
std::size_t allocations_of(const Work& work) {
  const std::size_t before = allocation_count;
  work();
  return allocation_count - before;
}
