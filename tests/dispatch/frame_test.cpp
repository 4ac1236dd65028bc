#include <sys/mman.h>

#include <cstring>
#include <random>

#include "dispatch/fixtures.hpp"

namespace byname::detail {
namespace {

struct Tracked {
  static inline int alive = 0;
  static inline int until_failure = -1;

  Tracked() {
    if (until_failure-- == 0) throw std::runtime_error("no more");
    ++alive;
  }
  Tracked(const Tracked& other) : value(other.value) { ++alive; }
  Tracked& operator=(const Tracked&) = default;
  ~Tracked() { --alive; }

  alignas(128) int value = 5;
};
BOOST_DESCRIBE_STRUCT(Tracked, (), (value))

template <class F>
const Layout& layout_of(F function) {
  return Layout::of(Functions().def("f", function).methods().front());
}

TEST(Layout, IsSharedBySignatureAndListsOnlySlotsThatNeedCare) {
  const Layout& layout = layout_of([](char, const std::string&, double) { return 1; });
  EXPECT_EQ(&layout, &layout_of([](const char&, const std::string&, const double&) { return 2; }));
  EXPECT_THAT(layout.offsets, testing::ElementsAre(0, 8, 8 + sizeof(std::string)));
  EXPECT_EQ(layout.result_offset, 16 + sizeof(std::string));
  EXPECT_EQ(layout.managed.size(), 1);
}

TEST(Frame, StartsCleanAlignedAndFromThePool) {
  const Layout& layout = layout_of([](int, const Tracked&) {});
  *static_cast<int*>(Frame(layout).argument(0)) = 77;
  const std::int64_t from_heap = thread_state().pool.allocated[0].get();
  const Frame frame(layout);
  EXPECT_EQ(thread_state().pool.allocated[0].get(), from_heap);
  EXPECT_EQ(*static_cast<int*>(frame.argument(0)), 0);
  EXPECT_EQ(static_cast<Tracked*>(frame.argument(1))->value, 5);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(frame.argument(1)) % 128, 0);
}

TEST(Frame, DestroysExactlyTheSlotsThatWereBuilt) {
  const Layout& layout = layout_of([](const Tracked&, const Tracked&) { return Tracked(); });
  for (const int failing : {0, 1, 2, 3}) {
    Tracked::until_failure = failing;
    EXPECT_EQ(thrown_by([&] { const Frame frame(layout); }) == "no more", failing < 3);
    EXPECT_EQ(Tracked::alive, 0);
  }
  Tracked::until_failure = -1;
}

TEST(BlockPool, ABlockGoesBackToThePoolThatLentIt) {
  thread_state().pool.trim();
  void* block = BlockPool::lease(1000, Purpose::buffer);
  std::jthread([block] { BlockPool::release(block); }).join();
  EXPECT_EQ(thread_state().pool.idle_bytes(), 1024);
  EXPECT_EQ(BlockPool::lease(900, Purpose::buffer), block);
  BlockPool::release(block);
}

TEST(BlockPool, AThreadThatEndsLeavesNoSpareBlockResident) {
  static constexpr std::size_t size = std::size_t{64} << 10U;
  void* page = nullptr;
  std::jthread([&page] {
    void* block = page = std::memset(BlockPool::lease(size, Purpose::buffer), 1, size);
    std::size_t room = size;
    std::align(getpagesize(), 1, page, room);
    BlockPool::release(block);
  }).join();
  unsigned char resident = 0;
  mincore(page, 1, &resident);
  EXPECT_EQ(resident & 1U, 0);
}

TEST(BlockPool, RandomLeasesNeverOverlapAndSpareBytesStayBounded) {
  std::mt19937 random(7);
  std::vector<std::span<char>> held;
  for (int i = 0; i < 400; ++i) {
    const std::size_t size = 1 + random() % (std::size_t{2} << (random() % 25));
    held.emplace_back(static_cast<char*>(BlockPool::lease(size, Purpose::buffer)), size);
    ASSERT_GE(BlockPool::capacity(held.back().data()), size);
    held.back().front() = held.back().back() = static_cast<char>(size);
    std::ranges::shuffle(held, random);
    for (; !held.empty() && (random() % 3 == 0 || i == 399); held.pop_back()) {
      ASSERT_EQ(held.back().front(), static_cast<char>(held.back().size()));
      ASSERT_EQ(held.back().back(), static_cast<char>(held.back().size()));
      BlockPool::release(held.back().data());
    }
    ASSERT_LE(thread_state().pool.idle_bytes() + BlockPool::shared_idle_bytes(),
              BlockPool::max_spare_bytes);
  }
}

}  // namespace
}  // namespace byname::detail
