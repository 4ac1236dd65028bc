#include "heap_cost.hpp"

#include <byname/reflection/value.hpp>

namespace byname::detail {
namespace {

constexpr std::size_t empty_deque_heap = 608;
/// The links of a tree's or a table's node, and the allocator's header.
constexpr std::size_t node_overhead = 48;
constexpr std::size_t allocation_overhead = 16;

bool is_deque(Type list) {
  const auto& access = list.access<ListAccess>();
  return access.style() == ListAccess::Style::container && access.mutable_elements() &&
         list.size() > sizeof(std::vector<int>);
}

std::size_t heap_of_list(Type type, const void* list);

std::size_t heap_of(Type type, const void* value) {
  if (type.data().trivial) return 0;
  switch (type.kind()) {
    case Kind::string:
    case Kind::bytes: return type.access<TextAccess>().view(value).size();
    case Kind::list: return heap_of_list(type, value);
    case Kind::variant: {
      const auto& access = type.access<VariantAccess>();
      const void* held = access.get(value);
      return held != nullptr ? heap_of(type.fields()[access.index(value)].type, held) : 0;
    }
    case Kind::structure:
    case Kind::tuple: break;
    default: return 0;
  }
  std::size_t total = 0;
  for (const Field& field : type.fields()) total += heap_of(field.type, field.in(value));
  return total;
}

std::size_t heap_of_list(Type type, const void* list) {
  const auto& access = type.access<ListAccess>();
  if (access.style() == ListAccess::Style::array) {
    return type.length() * heap_of(type.element(), access.at(list, 0));
  }
  return is_deque(type) ? empty_deque_heap : 0;
}

/// About the heap that a type's initial value holds, in members' long texts and in deques, which
/// allocate even when empty.
std::size_t initial_heap(Type type) {
  if (type.data().trivial || type.kind() == Kind::converted) return 0;
  return heap_of(type, Box(type).address());
}

std::size_t footprint(Type type) { return type.size() + initial_heap(type); }

std::size_t heap_per_element(Type list) {
  const ListAccess::Style style = list.access<ListAccess>().style();
  if (style == ListAccess::Style::array) return 0;
  const bool has_nodes = style == ListAccess::Style::container && !is_deque(list) &&
                         list != type_of<std::vector<bool>>();
  return footprint(list.element()) + (has_nodes ? node_overhead : 0);
}

}  // namespace

std::size_t heap_per_alternative(Type variant, const Field& alternative) {
  return variant.data().is_pointer ? footprint(alternative.type) : initial_heap(alternative.type);
}

std::size_t heap_per_part(Type container) {
  const Type part = container.element();
  switch (container.kind()) {
    case Kind::list: return heap_per_element(container);
    case Kind::map: return footprint(container.key()) + footprint(part) + node_overhead;
    case Kind::optional:
      return container.data().is_pointer ? footprint(part) + allocation_overhead
                                         : initial_heap(part);
    default: return 0;
  }
}

}  // namespace byname::detail
