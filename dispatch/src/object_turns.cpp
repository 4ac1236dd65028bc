#include <boost/container/map.hpp>
#include <byname/dispatch/detail/object_turns.hpp>
#include <byname/execution/turn_queue.hpp>

namespace byname::detail {
namespace {

/// Claimed objects that overlap. It is small, as each referenced object may have one.
struct Extent {
  std::shared_ptr<TurnQueue> turn;
  std::uint64_t size : 36 = 0;
  std::uint64_t claims : 28 = 0;
};

struct Extents {
  std::mutex mutex;
  /// Disjoint, by start.
  boost::container::map<std::uintptr_t, Extent> all;
};

Extents& extents() {
  static auto& instance = *new Extents();
  return instance;
}

}  // namespace

TurnQueue& claim_turn(const void* address, std::size_t size, TurnQueue* chosen, bool insists) {
  const auto own_start = reinterpret_cast<std::uintptr_t>(address);
  std::uintptr_t start = own_start;
  std::uintptr_t end = start + size;
  std::uint64_t claims = 1;
  TurnQueue* found = insists ? chosen : nullptr;

  const std::lock_guard lock(extents().mutex);
  auto& all = extents().all;
  const auto last = all.lower_bound(end);
  auto first = last;
  while (first != all.begin() &&
         std::prev(first)->first + std::prev(first)->second.size > own_start) {
    const auto& [other_start, other] = *--first;
    if (found != nullptr && found != other.turn.get()) {
      throw std::invalid_argument(
          "the object, or a part of it, is already exposed with another turn; give every name "
          "the same byname::Turn");
    }
    found = other.turn.get();
    start = std::min(start, other_start);
    end = std::max<std::uintptr_t>(end, other_start + other.size);
    claims += other.claims;
  }
  if (found == nullptr) found = chosen;
  Extent extent;
  extent.turn = found != nullptr ? found->shared_from_this() : std::make_shared<TurnQueue>();
  extent.size = end - start;
  extent.claims = claims;
  return *all.emplace_hint(all.erase(first, last), start, std::move(extent))->second.turn;
}

void forget_turn(const void* address) {
  std::shared_ptr<TurnQueue> dropped_after_unlocking;
  const std::lock_guard lock(extents().mutex);
  auto& all = extents().all;
  const auto entry = std::prev(all.upper_bound(reinterpret_cast<std::uintptr_t>(address)));
  if (--entry->second.claims > 0) return;
  dropped_after_unlocking = std::move(entry->second.turn);
  all.erase(entry);
}

}  // namespace byname::detail
