#include "decode_budget.hpp"

#include <algorithm>
#include <byname/reflection/array_access.hpp>
#include <byname/reflection/scalars.hpp>
#include <cmath>

#include "temporary.hpp"

namespace byname::detail {

bool DecodeBudget::admit_shape(Type type, Lengths shape) {
  if (const std::string mistake = shape_mistake(type, shape); !mistake.empty()) {
    return path_.fail(mistake);
  }
  return element_count(shape) > 0 ||
         extent_in_bytes(shape, type.element().size()) <= decoding_.max_value_bytes ||
         path_.fail("the shape " + shape_text(shape) + " is too large, although it is empty");
}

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
    case Kind::array: {
      ArrayRows rows(type, key);
      const char* first = rows.data();
      for (std::size_t at = 0; at < rows.size_in_bytes(); at += type.element().size()) {
        if (!check_element(first + at)) return false;
      }
      return true;
    }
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
