#pragma once

#include <byname/reflection/type.hpp>
#include <unordered_map>

namespace byname::json {

/// What a decoder must know of each type within one type, worked out once.
class Footprints {
 public:
  struct Costs {
    /// A container's `heap_per_part` and `float_keys_of`.
    std::size_t per_part = 0;
    Type float_keys;
    /// The `heap_per_alternative` of a type that is a variant's alternative.
    std::size_t initial = 0;
    bool has_distinct_tags = false;
  };

  explicit Footprints(Type root) { add_within(root); }

  const Costs& of(Type type) const { return costs_.at(&type.data()); }

 private:
  void add_within(Type type);

  std::unordered_map<const TypeData*, Costs> costs_;
};

}  // namespace byname::json
