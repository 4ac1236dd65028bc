#include "json/footprints.hpp"

#include "float_keys.hpp"
#include "heap_cost.hpp"

namespace byname::json {

void Footprints::add_within(Type type) {
  if (!type || costs_.contains(&type.data())) return;
  costs_[&type.data()] = {detail::heap_per_part(type), detail::float_keys_of(type)};
  add_within(type.key());
  add_within(type.element());
  for (const Field& field : type.fields()) {
    add_within(field.wire_type);
    if (type.kind() == Kind::variant) {
      costs_[&field.wire_type.data()].initial = detail::initial_heap(field.type);
    }
  }
}

}  // namespace byname::json
