#include "decode_budget.hpp"

#include <algorithm>
#include <byname/reflection/scalars.hpp>
#include <cmath>

#include "temporary.hpp"

namespace byname::detail {

bool DecodeBudget::check_orderable(Type type, const void* key) {
  const auto check_element = [&](const void* held) {
    return check_orderable(type.element(), held);
  };
  switch (type.kind()) {
    case Kind::float32:
    case Kind::float64:
      return !std::isnan(type.kind() == Kind::float32 ? load<float>(key) : load<double>(key)) ||
             path_.fail("NaN cannot be in a map's key or a set's element, as it has no order");
    case Kind::structure:
    case Kind::tuple:
      return std::ranges::all_of(type.fields(), [&](const Field& part) {
        return check_orderable(part.type, part.in(key));
      });
    case Kind::list: return type.access<ListAccess>().for_each(key, check_element);
    case Kind::map:
      return type.access<MapAccess>().for_each(
          key, [&](const void* /*checked*/, const void* held) { return check_element(held); });
    case Kind::optional: {
      const void* held = type.access<OptionalAccess>().get(key);
      return held == nullptr || check_element(held);
    }
    case Kind::variant: {
      const auto& variant = type.access<VariantAccess>();
      return check_orderable(type.fields()[variant.index(key)].type, variant.get(key));
    }
    case Kind::converted: {
      const Temporary wire(type.element());
      return path_.to_wire(type, key, wire.address()) && check_element(wire.address());
    }
    default: return true;
  }
}

}  // namespace byname::detail
