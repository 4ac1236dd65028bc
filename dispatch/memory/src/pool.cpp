#include <byname/memory/pages.hpp>
#include <byname/memory/thread_state.hpp>
#include <mutex>
#include <new>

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

/// A thread takes its allowance in steps. Each has the first, so that none is left with no pool.
constexpr std::size_t allowance_step = std::size_t{128} << 10U;
std::atomic<std::size_t> all_allowances = 0;
/// Blocks on their way back to a thread that is not collecting them.
constexpr std::size_t most_returned = std::size_t{2} << 20U;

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

/// Blocks of 64 KiB to 16 MiB, in four sizes for each doubling, so that a message wastes little.
class BlockPool::LargeBlocks {
 public:
  static constexpr std::size_t least = smallest << (size_classes - 1);
  static constexpr std::size_t most = std::size_t{16} << 20U;

  static LargeBlocks& all() {
    static auto& blocks = *new LargeBlocks();
    return blocks;
  }
  static std::size_t rounded_up(std::size_t size) { return ((size - 1) | (step_of(size) - 1)) + 1; }

  std::size_t bytes() const { return bytes_; }

  /// Null if there is none.
  Header* take(std::size_t capacity) {
    const std::lock_guard lock(mutex_);
    return pop(list_of(capacity));
  }

  /// Blocks of other sizes make way, since they may be left from a load that has ended.
  void keep(Header* header) {
    Header*& list = list_of(header->capacity);
    const std::lock_guard lock(mutex_);
    const auto is_full = [&] { return bytes_ + header->capacity > max_spare_bytes / 2; };
    for (auto* other = lists_.begin(); other != lists_.end() && is_full();) {
      if (other == &list || *other == nullptr) {
        ++other;
      } else {
        ::operator delete(pop(*other));
      }
    }
    if (is_full()) return ::operator delete(header);
    bytes_ += header->capacity;
    header->next_spare = std::exchange(list, header);
  }

 private:
  static std::size_t step_of(std::size_t size) { return std::bit_floor(size - 1) / 4; }

  Header*& list_of(std::size_t capacity) {
    const std::size_t doublings = std::bit_width((capacity - 1) / least) - 1;
    return lists_[4 * doublings + (capacity - 1) / step_of(capacity) % 4];
  }
  Header* pop(Header*& list) {
    if (list == nullptr) return nullptr;
    bytes_ -= list->capacity;
    return std::exchange(list, list->next_spare);
  }

  std::mutex mutex_;
  std::array<Header*, 4 * (std::bit_width(most / least) - 1)> lists_{};
  std::atomic<std::size_t> bytes_ = 0;
};

std::int64_t BlockPool::shared_idle_bytes() {
  return static_cast<std::int64_t>(LargeBlocks::all().bytes());
}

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
  std::size_t capacity = size;
  if (size_class < size_classes) {
    collect_returned();
    if (spare_[size_class] != nullptr) return reuse(size_class, purpose);
    capacity = smallest << size_class;
  } else if (size <= LargeBlocks::most) {
    capacity = LargeBlocks::rounded_up(size);
    if (Header* header = LargeBlocks::all().take(capacity)) {
      header->lender = this;
      ASAN_UNPOISON_MEMORY_REGION(header + 1, capacity);
      reused[static_cast<std::size_t>(purpose)].add();
      return header + 1;
    }
  }
  void* block = lease_unpooled(capacity);
  if (size <= LargeBlocks::most) (static_cast<Header*>(block) - 1)->lender = this;
  allocated[static_cast<std::size_t>(purpose)].add();
  return block;
}

void* BlockPool::lease_unpooled(std::size_t size) {
  auto* header = static_cast<Header*>(::operator new(sizeof(Header) + size));
  header->lender = nullptr;
  header->capacity = size;
  return header + 1;
}

bool BlockPool::raise_allowance() {
  if (allowance_ > 0 && all_allowances.load(std::memory_order_relaxed) >= max_spare_bytes / 2) {
    return false;
  }
  all_allowances += allowance_step;
  allowance_ += allowance_step;
  return true;
}

inline void BlockPool::keep(Header* header) {
  if (spare_bytes_.get() + header->capacity > allowance_ && !raise_allowance()) [[unlikely]] {
    return ::operator delete(header);
  }
  spare_bytes_.add(static_cast<std::int64_t>(header->capacity));
  header->next_spare = std::exchange(spare_[size_class_of(header->capacity)], header);
}

void BlockPool::release(void* block) noexcept {
  Header* header = static_cast<Header*>(block) - 1;
  BlockPool* lender = header->lender;
  ASAN_POISON_MEMORY_REGION(block, header->capacity);
  if (header->capacity > LargeBlocks::least && lender != nullptr) [[unlikely]] {
    return LargeBlocks::all().keep(header);
  }
  ThreadState* thread = current_thread_state;
  if (thread != nullptr && lender == &thread->pool) [[likely]] {
    return lender->keep(header);
  }

  if (lender == nullptr ||
      lender->returned_bytes_.load(std::memory_order_relaxed) > most_returned) {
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
  all_allowances -= std::exchange(allowance_, 0);
}

std::pmr::memory_resource* pooled_memory() {
  // Never destroyed, since a static object may hold some of it.
  static auto& memory = *new PooledMemory();
  return &memory;
}

}  // namespace byname::detail
