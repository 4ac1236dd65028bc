#include "http2/memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <byname/memory/pool.hpp>
#include <cstring>
#include <memory>

namespace byname::detail {
namespace {

/// Larger objects last as long as their connection, and rounding them up would only waste memory.
constexpr std::size_t largest_pooled = 512;

/// A connection's 16 KiB frame buffer is mostly never written. Without this it would be resident
/// whenever it reuses memory that was, as it does after each TLS handshake.
void* without_resident_pages(void* block, std::size_t size) {
  static const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  if (void* first = block; size > 4 * page && std::align(page, page, first, size) != nullptr) {
    madvise(first, size - size % page, MADV_DONTNEED);
  }
  return block;
}

void* allocate(std::size_t size, void* /*user*/) noexcept {
  try {
    return size <= largest_pooled ? BlockPool::lease(size, Purpose::buffer)
                                  : without_resident_pages(BlockPool::lease_unpooled(size), size);
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

void deallocate(void* block, void* /*user*/) noexcept {
  if (block != nullptr) BlockPool::release(block);
}

void* allocate_zeroed(std::size_t count, std::size_t size, void* user) noexcept {
  void* block = allocate(count * size, user);
  return block != nullptr ? std::memset(block, 0, count * size) : nullptr;
}

void* reallocate(void* old, std::size_t size, void* user) noexcept {
  void* block = allocate(size, user);
  if (block == nullptr || old == nullptr) return block;
  std::memcpy(block, old, std::min(size, BlockPool::capacity(old)));
  BlockPool::release(old);
  return block;
}

}  // namespace

nghttp2_mem* pooled_nghttp2_memory() {
  static nghttp2_mem memory{nullptr, &allocate, &deallocate, &allocate_zeroed, &reallocate};
  return &memory;
}

}  // namespace byname::detail
