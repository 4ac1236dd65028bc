#pragma once

#include <byname/reflection/type.hpp>
#include <map>
#include <set>

namespace byname::json {

/// The `initial_heap` of each type that a container within one type holds, worked out once.
class Footprints {
 public:
  explicit Footprints(Type root);

  std::size_t heap(Type held) const {
    const auto found = heaps_.find(&held.data());
    return found == heaps_.end() ? 0 : found->second;
  }
  /// With the value's own size.
  std::size_t total(Type held) const { return held.size() + heap(held); }

 private:
  void add_within(Type type, std::set<const TypeData*>& seen);

  /// Only the few that are not zero.
  std::map<const TypeData*, std::size_t> heaps_;
};

}  // namespace byname::json
