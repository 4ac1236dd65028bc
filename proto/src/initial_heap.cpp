#include "initial_heap.hpp"

#include <byname/reflection/value.hpp>

namespace byname::detail {
namespace {

constexpr std::size_t empty_deque_heap = 608;

std::size_t heap_of_list(Type type, const void* list);

std::size_t heap_of(Type type, const void* value) {
  if (type.data().trivial) return 0;
  switch (type.kind()) {
    case Kind::string:
    case Kind::bytes: return type.access<TextAccess>().view(value).size();
    case Kind::list: return heap_of_list(type, value);
    case Kind::structure:
    case Kind::tuple: break;
    default: return 0;
  }
  std::size_t total = 0;
  for (const Field& field : type.fields()) {
    total += heap_of(field.type, static_cast<const std::byte*>(value) + field.offset);
  }
  return total;
}

std::size_t heap_of_list(Type type, const void* list) {
  const auto& access = type.access<ListAccess>();
  if (access.style() == ListAccess::Style::array) {
    return type.length() * heap_of(type.element(), access.at(list, 0));
  }
  const bool is_deque = access.mutable_elements() && type.size() > sizeof(std::vector<int>);
  return is_deque ? empty_deque_heap : 0;
}

}  // namespace

std::size_t initial_heap(Type type) {
  return type.data().trivial ? 0 : heap_of(type, Box(type).address());
}

}  // namespace byname::detail
