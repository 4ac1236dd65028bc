#include <algorithm>
#include <byname/reflection/array_access.hpp>
#include <byname/reflection/json_access.hpp>
#include <byname/reflection/scalars.hpp>
#include <byname/reflection/value.hpp>
#include <cmath>

#include "type_walk.hpp"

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

/// A list's element and null, or a map's key and value.
using Entry = std::pair<const void*, const void*>;

int compare_entries(Type type, Entry left, Entry right) {
  if (type.kind() == Kind::list) return compare_values(type.element(), left.first, right.first);
  const int keys = compare_values(type.key(), left.first, right.first);
  return keys != 0 ? keys : compare_values(type.element(), left.second, right.second);
}

/// In an order that depends on content only.
std::vector<Entry> entries_of(Type type, const void* container) {
  std::vector<Entry> entries;
  bool keyed = true;
  if (type.kind() == Kind::map) {
    type.access<MapAccess>().for_each(container, [&](const void* key, const void* value) {
      entries.emplace_back(key, value);
      return true;
    });
  } else {
    const bool bits = type.element().kind() == Kind::boolean;
    keyed = !bits && !type.access<ListAccess>().mutable_elements();
    type.access<ListAccess>().for_each(container, [&](const void* element) {
      entries.emplace_back(bits ? detail::lasting_bool(element) : element, nullptr);
      return true;
    });
  }
  if (keyed) {
    std::ranges::sort(entries,
                      [type](Entry a, Entry b) { return compare_entries(type, a, b) < 0; });
  }
  return entries;
}

int compare_containers(Type type, const void* left, const void* right) {
  const std::vector<Entry> a = entries_of(type, left);
  const std::vector<Entry> b = entries_of(type, right);
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    if (const int result = compare_entries(type, a[i], b[i]); result != 0) return result;
  }
  return order(a.size(), b.size());
}

int compare_lists(Type type, const void* left, const void* right) {
  const auto& access = type.access<ListAccess>();
  if (access.style() == ListAccess::Style::container) return compare_containers(type, left, right);
  for (std::size_t i = 0; i < std::min(access.size(left), access.size(right)); ++i) {
    const int result = compare_values(type.element(), access.at(left, i), access.at(right, i));
    if (result != 0) return result;
  }
  return order(access.size(left), access.size(right));
}

int compare_arrays(Type type, const void* left, const void* right) {
  detail::ArrayRows a(type, left);
  detail::ArrayRows b(type, right);
  if (!std::ranges::equal(a.shape(), b.shape())) {
    return std::ranges::lexicographical_compare(a.shape(), b.shape()) ? -1 : 1;
  }
  const char* const first_a = a.data();
  const char* const first_b = b.data();
  for (std::size_t at = 0; at < a.size_in_bytes(); at += type.element().size()) {
    const int result = compare_values(type.element(), first_a + at, first_b + at);
    if (result != 0) return result;
  }
  return 0;
}

struct JsonPart {
  std::string_view key;
  std::size_t position;
  const void* value;
};

/// An object's members in key order, or an array's elements in their own.
auto json_parts(const JsonAccess& access, const void* value) {
  std::vector<JsonPart> parts;
  access.for_each(value, [&](std::string_view key, const void* part) {
    parts.push_back({key, parts.size(), part});
    return true;
  });
  // Under Clang, libstdc++ 12's stable_sort gives a deprecation warning.
  std::ranges::sort(parts, {}, [](const JsonPart& p) { return std::pair(p.key, p.position); });
  return parts;
}

int compare_json(const JsonAccess& access, const void* left, const void* right) {
  const JsonAccess::Node node = access.get(left);
  const int outlines = order(node, access.get(right));
  if (outlines != 0 || !std::holds_alternative<JsonAccess::Compound>(node)) return outlines;
  if (node == JsonAccess::Node(JsonAccess::Compound::binary)) return order(left, right);
  const auto a = json_parts(access, left);
  const auto b = json_parts(access, right);
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    const int keys = order(a[i].key, b[i].key);
    const int result = keys != 0 ? keys : compare_json(access, a[i].value, b[i].value);
    if (result != 0) return result;
  }
  return order(a.size(), b.size());
}

int compare_fields(Type type, const void* left, const void* right) {
  for (const Field& field : type.fields()) {
    const int result = compare_values(field.type, field.in(left), field.in(right));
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
    case Kind::list: return compare_lists(type, left, right);
    case Kind::map: return compare_containers(type, left, right);
    case Kind::array: return compare_arrays(type, left, right);
    case Kind::json: return compare_json(type.access<JsonAccess>(), left, right);
    case Kind::optional: {
      const void* a = type.access<OptionalAccess>().peek(left);
      const void* b = type.access<OptionalAccess>().peek(right);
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
