#pragma once

#include <byname/memory/counters.hpp>
#include <cstddef>
#include <memory_resource>
#include <utility>

namespace byname::detail {

/// What a block is leased for, which only decides where it is counted.
enum class Purpose : std::uint8_t { frame, buffer };

/// One thread's spare memory blocks, in sizes that double. A block returns to the pool that lent
/// it, from any thread. Large blocks are instead shared by all threads. Pools are never destroyed.
class BlockPool {
 public:
  /// For the whole process: half for large blocks, and half for the threads' own. Spare blocks past
  /// that go back to the heap.
  static constexpr std::size_t max_spare_bytes = std::size_t{64} << 20U;
  static constexpr std::size_t alignment = 16;

  /// At least `size` bytes from this thread's pool.
  static void* lease(std::size_t size, Purpose purpose);
  /// Exactly `size` bytes from the heap, which `release` gives straight back.
  static void* lease_unpooled(std::size_t size);
  static void release(void* block) noexcept;
  static std::size_t capacity(const void* block) {
    return (static_cast<const Header*>(block) - 1)->capacity;
  }

  /// Frees every spare block, and gives its pages back to the kernel. Only for the owning thread.
  void trim();
  /// Spare blocks, and those that other threads have given back.
  std::int64_t idle_bytes() const {
    return spare_bytes_.get() + static_cast<std::int64_t>(returned_bytes_.load());
  }

  /// The spare large blocks of the process.
  static std::int64_t shared_idle_bytes();

  std::array<Counter, 2> reused;     ///< by `Purpose`
  std::array<Counter, 2> allocated;  ///< by `Purpose`

 private:
  struct alignas(alignment) Header {
    union {
      BlockPool* lender;
      Header* next_spare;
    };
    std::size_t capacity;
  };
  static constexpr std::size_t smallest = 64;
  static constexpr std::size_t size_classes = 11;  // up to 64 KiB
  class LargeBlocks;

  void* lease_slowly(std::size_t size, Purpose purpose);
  void* reuse(std::size_t size_class, Purpose purpose);
  void keep(Header* header);
  bool raise_allowance();
  void collect_returned();

  Counter spare_bytes_;
  /// Its part of the process's bound.
  std::size_t allowance_ = 0;
  std::array<Header*, size_classes> spare_{};
  /// Blocks that other threads gave back, until the owner next runs short.
  alignas(64) std::atomic<Header*> returned_ = nullptr;
  std::atomic<std::size_t> returned_bytes_ = 0;
};

/// A base that makes `new` and `delete` use the pools.
struct Pooled {
  static void* operator new(std::size_t size) { return BlockPool::lease(size, Purpose::buffer); }
  static void operator delete(void* block) { BlockPool::release(block); }
};

/// The pools as a memory resource, for alignments up to `BlockPool::alignment`.
std::pmr::memory_resource* pooled_memory();

}  // namespace byname::detail
