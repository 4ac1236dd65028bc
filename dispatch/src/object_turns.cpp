#include "object_turns.hpp"

#include <byname/execution/turn_queue.hpp>
#include <map>

namespace byname::detail {
namespace {

/// Exposed objects that overlap, as a base and its derived class do.
struct Extent {
  std::uintptr_t end = 0;
  std::shared_ptr<TurnQueue> turn;
  std::size_t names = 0;
};

struct Extents {
  std::mutex mutex;
  /// Disjoint, by start.
  std::map<std::uintptr_t, Extent> all;
};

Extents& extents() {
  static auto& instance = *new Extents();
  return instance;
}

void forget(std::uintptr_t address) {
  std::shared_ptr<TurnQueue> dropped_after_unlocking;
  const std::lock_guard lock(extents().mutex);
  const auto entry = std::prev(extents().all.upper_bound(address));
  if (--entry->second.names > 0) return;
  dropped_after_unlocking = std::move(entry->second.turn);
  extents().all.erase(entry);
}

}  // namespace

std::shared_ptr<TurnQueue> turn_for(const Instance& instance, std::shared_ptr<TurnQueue> chosen) {
  std::shared_ptr<TurnQueue> turn = std::move(chosen);
  if (instance.address == nullptr) return turn ? turn : std::make_shared<TurnQueue>();

  const auto address = reinterpret_cast<std::uintptr_t>(instance.address);
  std::uintptr_t start = address;
  Extent extent{address + instance.size, nullptr, 1};
  {
    const std::lock_guard lock(extents().mutex);
    auto& all = extents().all;
    const auto last = all.lower_bound(extent.end);
    auto first = last;
    while (first != all.begin() && std::prev(first)->second.end > address) {
      const Extent& other = (--first)->second;
      if (turn && turn != other.turn) {
        throw std::invalid_argument(
            "the object, or a part of it, is already exposed with another turn; give every name "
            "the same byname::Turn");
      }
      turn = other.turn;
      start = std::min(start, first->first);
      extent.end = std::max(extent.end, other.end);
      extent.names += other.names;
    }
    extent.turn = turn = turn ? turn : std::make_shared<TurnQueue>();
    all.erase(first, last);
    all.emplace(start, std::move(extent));
  }
  const std::shared_ptr<void> registration(nullptr, [address, turn](void*) { forget(address); });
  return {registration, turn.get()};
}

}  // namespace byname::detail
