#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <memory>

namespace byname::detail {

/// Gives the kernel back the whole pages within this memory, which then read as zero. `free` does
/// not: malloc keeps them resident for the threads that share the arena.
inline void discard_pages(void* memory, std::size_t size) {
  const auto page = static_cast<std::size_t>(getpagesize());
  if (std::align(page, page, memory, size) != nullptr) {
    madvise(memory, size - size % page, MADV_DONTNEED);
  }
}

}  // namespace byname::detail
