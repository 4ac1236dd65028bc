#include <algorithm>
#include <byname/reflection/scalars.hpp>
#include <byname/reflection/value.hpp>
#include <cmath>

namespace byname {
namespace {

template <class T>
int order(const T& left, const T& right) {
  if (left < right) return -1;
  return right < left ? 1 : 0;
}

/// A total order, so that floats can be keys: every NaN is equal, and last.
template <class T>
int order_floats(const void* left, const void* right) {
  const T a = detail::load<T>(left);
  const T b = detail::load<T>(right);
  return std::isnan(a) || std::isnan(b) ? order(std::isnan(a), std::isnan(b)) : order(a, b);
}

/// A list's elements, or a map's keys and values in turn, in an order that depends on content only.
std::vector<const void*> flatten(Type type, const void* container) {
  static constexpr std::array<bool, 2> truths{false, true};
  std::vector<const void*> parts;
  const auto sort_by = [&parts](Type key) {
    std::ranges::sort(parts, [key](auto* a, auto* b) { return compare_values(key, a, b) < 0; });
  };
  if (type.kind() == Kind::list) {
    const auto& access = type.access<ListAccess>();
    const bool bits = type.element().kind() == Kind::boolean;
    access.for_each(container, [&](const void* element) {
      return parts.push_back(bits ? &truths[detail::load<bool>(element) ? 1 : 0] : element), true;
    });
    const bool is_set =
        access.style() == ListAccess::Style::container && !bits && !access.mutable_elements();
    if (is_set) sort_by(type.element());
    return parts;
  }
  const auto& access = type.access<MapAccess>();
  access.for_each(container,
                  [&](const void* key, const void*) { return parts.push_back(key), true; });
  sort_by(type.key());
  std::vector<const void*> entries;
  for (const void* key : parts) entries.insert(entries.end(), {key, access.find(container, key)});
  return entries;
}

int compare_containers(Type type, const void* left, const void* right) {
  const std::vector<const void*> a = flatten(type, left);
  const std::vector<const void*> b = flatten(type, right);
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    const Type part = type.kind() == Kind::map && i % 2 == 0 ? type.key() : type.element();
    if (const int result = compare_values(part, a[i], b[i]); result != 0) return result;
  }
  return order(a.size(), b.size());
}

int compare_fields(Type type, const void* left, const void* right) {
  for (const Field& field : type.fields()) {
    const int result =
        compare_values(field.type, static_cast<const std::byte*>(left) + field.offset,
                       static_cast<const std::byte*>(right) + field.offset);
    if (result != 0) return result;
  }
  return 0;
}

}  // namespace

int compare_values(Type type, const void* left, const void* right) {
  const Kind kind = type.kind();
  if (kind == Kind::uint64) {
    return order(detail::load<std::uint64_t>(left), detail::load<std::uint64_t>(right));
  }
  if (is_integer(kind)) return order(load_integer(kind, left), load_integer(kind, right));
  switch (kind) {
    case Kind::boolean: return order(detail::load<bool>(left), detail::load<bool>(right));
    case Kind::float32: return order_floats<float>(left, right);
    case Kind::float64: return order_floats<double>(left, right);
    case Kind::string:
    case Kind::bytes:
      return type.access<TextAccess>().view(left).compare(type.access<TextAccess>().view(right));
    case Kind::enumeration:
    case Kind::timestamp:
    case Kind::duration: return compare_values(type.element(), left, right);
    case Kind::list:
    case Kind::map: return compare_containers(type, left, right);
    case Kind::optional: {
      const void* a = type.access<OptionalAccess>().get(left);
      const void* b = type.access<OptionalAccess>().get(right);
      if (a == nullptr || b == nullptr) return order(a != nullptr, b != nullptr);
      return compare_values(type.element(), a, b);
    }
    case Kind::variant: {
      const auto& access = type.access<VariantAccess>();
      const std::size_t index = access.index(left);
      if (index != access.index(right) || access.get(left) == nullptr) {
        return order(index, access.index(right));
      }
      return compare_values(type.fields()[index].type, access.get(left), access.get(right));
    }
    case Kind::converted: {
      const Box a(type.element());
      const Box b(type.element());
      type.access<ConvertAccess>().to_wire(left, a.address());
      type.access<ConvertAccess>().to_wire(right, b.address());
      return compare_values(type.element(), a.address(), b.address());
    }
    default: return compare_fields(type, left, right);
  }
}

}  // namespace byname
