#include "json/footprints.hpp"

#include <algorithm>

#include "float_keys.hpp"
#include "heap_cost.hpp"
#include "json/bare_variants.hpp"

namespace byname::json {

void Footprints::add_within(Type type) {
  if (!type || costs_.contains(&type.data())) return;
  costs_[&type.data()] = {detail::heap_per_part(type), detail::float_keys_of(type)};
  add_within(type.key());
  add_within(type.element());
  for (const Field& field : type.fields()) {
    add_within(field.wire_type);
    if (type.kind() == Kind::variant) {
      std::size_t& initial = costs_[&field.wire_type.data()].initial;
      initial = std::max(initial, detail::heap_per_alternative(type, field));
    }
  }
  if (type.kind() == Kind::variant)
    costs_[&type.data()].has_distinct_tags = has_distinct_tags(type);
}

}  // namespace byname::json
