#include "descriptors/type_groups.hpp"

#include <algorithm>
#include <unordered_map>

namespace byname::pb {
namespace {

/// Tarjan's strongly connected components, over every type.
class Grouper {
 public:
  std::vector<std::vector<Type>> groups;

  /// Returns the lowest place on the stack that the type reaches.
  std::size_t visit(Type type) {
    if (!type) return done;
    const std::size_t place = stack_.size();
    if (const auto [entry, is_new] = places_.try_emplace(type.identity(), place); !is_new) {
      return entry->second;
    }
    stack_.push_back(type);
    std::size_t lowest = std::min(place, visit(type.key()));
    lowest = std::min(lowest, visit(type.element()));
    for (const Field& field : type.fields()) lowest = std::min(lowest, visit(field.wire_type));
    if (lowest < place) return lowest;

    std::vector<Type> group;
    for (const Type member : std::span(stack_).subspan(place)) {
      places_[member.identity()] = done;
      if (is_named(member)) group.push_back(member);
    }
    stack_.resize(place);
    if (!group.empty()) groups.push_back(std::move(group));
    return done;
  }

 private:
  static constexpr std::size_t done = SIZE_MAX;

  std::vector<Type> stack_;
  std::unordered_map<const TypeData*, std::size_t> places_;
};

}  // namespace

bool is_named(Type type) {
  const TypeData& data = type.data();
  if (data.kind == Kind::enumeration) return !data.is_flags;
  return data.kind == Kind::structure && (!data.is_overlay || !data.wire_name.empty());
}

std::vector<std::vector<Type>> group_named_types(std::span<const Type> roots) {
  Grouper grouper;
  for (const Type root : roots) grouper.visit(root);
  return std::move(grouper.groups);
}

}  // namespace byname::pb
