#include "json/footprints.hpp"

#include "initial_heap.hpp"

namespace byname::json {

Footprints::Footprints(Type root) {
  std::set<const TypeData*> seen;
  add_within(root, seen);
}

void Footprints::add_within(Type type, std::set<const TypeData*>& seen) {
  if (!seen.insert(&type.data()).second) return;
  const auto add_held = [&](Type held) {
    if (const std::size_t bytes = detail::initial_heap(held)) heaps_[&held.data()] = bytes;
    add_within(held, seen);
  };
  if (type.key()) add_held(type.key());
  if (type.element()) add_held(type.element());
  for (const Field& field : type.fields()) {
    type.kind() == Kind::variant ? add_held(field.wire_type) : add_within(field.wire_type, seen);
  }
}

}  // namespace byname::json
