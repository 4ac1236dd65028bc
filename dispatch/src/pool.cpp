#include <byname/dispatch/thread_state.hpp>
#include <new>

#include "pages.hpp"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size)
#define ASAN_UNPOISON_MEMORY_REGION(address, size)
#endif

namespace byname::detail {
namespace {

/// 0 for up to 64 bytes, 1 for up to 128, and so on.
std::size_t size_class_of(std::size_t size) { return std::bit_width((size - (size > 0)) >> 6U); }

class PooledMemory final : public std::pmr::memory_resource {
  void* do_allocate(std::size_t size, std::size_t /*alignment*/) override {
    return BlockPool::lease(size, Purpose::buffer);
  }
  void do_deallocate(void* block, std::size_t /*size*/, std::size_t /*alignment*/) override {
    BlockPool::release(block);
  }
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

}  // namespace

void* BlockPool::lease(std::size_t size, Purpose purpose) {
  BlockPool& pool = thread_state().pool;
  const std::size_t size_class = size_class_of(size);
  if (size_class < size_classes && pool.spare_[size_class] != nullptr) [[likely]] {
    return pool.reuse(size_class, purpose);
  }
  return pool.lease_slowly(size, purpose);
}

inline void* BlockPool::reuse(std::size_t size_class, Purpose purpose) {
  Header* header = spare_[size_class];
  spare_[size_class] = header->next_spare;
  header->lender = this;
  ASAN_UNPOISON_MEMORY_REGION(header + 1, header->capacity);
  spare_bytes_.add(-static_cast<std::int64_t>(header->capacity));
  reused[static_cast<std::size_t>(purpose)].add();
  return header + 1;
}

void* BlockPool::lease_slowly(std::size_t size, Purpose purpose) {
  const std::size_t size_class = size_class_of(size);
  const bool poolable = size_class < size_classes;
  collect_returned();
  if (poolable && spare_[size_class] != nullptr) return reuse(size_class, purpose);

  void* block = lease_unpooled(poolable ? smallest << size_class : size);
  if (poolable) (static_cast<Header*>(block) - 1)->lender = this;
  allocated[static_cast<std::size_t>(purpose)].add();
  return block;
}

void* BlockPool::lease_unpooled(std::size_t size) {
  auto* header = static_cast<Header*>(::operator new(sizeof(Header) + size));
  header->lender = nullptr;
  header->capacity = size;
  return header + 1;
}

inline void BlockPool::keep(Header* header) {
  if (spare_bytes_.get() + header->capacity > max_spare_bytes) [[unlikely]] {
    return ::operator delete(header);
  }
  spare_bytes_.add(static_cast<std::int64_t>(header->capacity));
  header->next_spare = std::exchange(spare_[size_class_of(header->capacity)], header);
}

void BlockPool::release(void* block) noexcept {
  Header* header = static_cast<Header*>(block) - 1;
  BlockPool* lender = header->lender;
  ASAN_POISON_MEMORY_REGION(block, header->capacity);
  ThreadState* thread = current_thread_state;
  if (thread != nullptr && lender == &thread->pool) [[likely]] {
    return lender->keep(header);
  }

  if (lender == nullptr ||
      lender->returned_bytes_.load(std::memory_order_relaxed) > max_spare_bytes / 2) {
    return ::operator delete(header);
  }
  lender->returned_bytes_.fetch_add(header->capacity, std::memory_order_relaxed);
  header->next_spare = lender->returned_.load(std::memory_order_relaxed);
  while (!lender->returned_.compare_exchange_weak(
      header->next_spare, header, std::memory_order_release, std::memory_order_relaxed)) {
  }
}

void BlockPool::collect_returned() {
  std::size_t bytes = 0;
  for (Header* header = returned_.exchange(nullptr, std::memory_order_acquire);
       header != nullptr;) {
    bytes += header->capacity;
    keep(std::exchange(header, header->next_spare));
  }
  returned_bytes_.fetch_sub(bytes, std::memory_order_relaxed);
}

void BlockPool::trim() {
  collect_returned();
  for (Header*& first : spare_) {
    while (first != nullptr) {
      discard_pages(first + 1, first->capacity);
      ::operator delete(std::exchange(first, first->next_spare));
    }
  }
  spare_bytes_.add(-spare_bytes_.get());
}

std::pmr::memory_resource* pooled_memory() {
  static constinit PooledMemory memory;
  return &memory;
}

}  // namespace byname::detail
