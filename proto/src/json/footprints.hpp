#pragma once

#include <byname/reflection/type.hpp>
#include <unordered_map>

namespace byname::json {

/// The heap costs of each type within one type, worked out once.
class Footprints {
 public:
  explicit Footprints(Type root) { add_within(root); }

  std::size_t per_part(Type container) const { return costs_.at(&container.data()).per_part; }
  /// Only for the type of a variant's alternative.
  std::size_t initial(Type alternative) const { return costs_.at(&alternative.data()).initial; }

 private:
  struct Costs {
    std::size_t per_part = 0;
    std::size_t initial = 0;
  };

  void add_within(Type type);

  std::unordered_map<const TypeData*, Costs> costs_;
};

}  // namespace byname::json
