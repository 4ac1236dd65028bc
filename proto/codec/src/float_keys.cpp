#include "float_keys.hpp"

#include <algorithm>
#include <set>

namespace byname::detail {
namespace {

bool reaches_float(Type type, std::set<const TypeData*>& seen) {
  if (!type || !seen.insert(&type.data()).second) return false;
  return is_float(type.kind()) || reaches_float(type.element(), seen) ||
         std::ranges::any_of(type.fields(),
                             [&](const Field& part) { return reaches_float(part.type, seen); });
}

bool is_set(Type type) {
  if (type.kind() != Kind::list) return false;
  const auto& list = type.access<ListAccess>();
  return list.style() == ListAccess::Style::container && !list.mutable_elements();
}

}  // namespace

Type float_keys_of(Type container) {
  Type key = is_set(container) ? container.element() : container.key();
  if (container.data().multimap_key) key = container.data().multimap_key;
  std::set<const TypeData*> seen;
  return reaches_float(key, seen) ? key : Type();
}

}  // namespace byname::detail
