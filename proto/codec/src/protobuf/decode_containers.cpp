#include <fmt/format.h>

#include <algorithm>

#include "protobuf/decoder.hpp"

namespace byname::pb {
namespace {

/// Names the entry whose value lies at `value`, since its key has been moved into the map.
bool in_entry(detail::ValuePath& path, Type type, const void* map, const void* value,
              std::size_t index) {
  type.access<MapAccess>().for_each(map, [&](const void* key, const void* held) {
    return held != value || path.in_key(type.key(), key, index);
  });
  return false;
}

}  // namespace

bool MessageDecoder::count_elements(const Slot& slot, const Node& node, const Run& run,
                                    std::size_t& count) {
  if (!node.is_packed()) {
    count = run.count;
    return true;
  }
  const WireType element = node.element->wire;
  const std::size_t width = element == WireType::fixed32 ? 4 : 8;
  return for_each_record(slot, run, [&](WireType wire, const char* at) -> const char* {
    if (wire == element) {
      ++count;
      return skip_value(wire, at, run.end);
    }
    const ByteRange values = read_payload(at, run.end);
    if (values.size() == 0) return values.end;
    const bool is_whole = element == WireType::varint ? load<std::int8_t>(values.end - 1) >= 0
                                                      : values.size() % width == 0;
    count += element == WireType::varint ? count_varints(values) : values.size() / width;
    return is_whole ? values.end : malformed();
  });
}

std::byte* MessageDecoder::make_elements(const Node& node, std::size_t count, void* list) {
  const auto& access = node.type.access<ListAccess>();
  void* first = nullptr;
  if (node.style == ListAccess::Style::vector) {
    first = access.resize(list, count);
  } else if (node.style == ListAccess::Style::array) {
    first = const_cast<void*>(access.at(list, 0));
  } else {
    first = decoding_.scratch.make(node.type.element(), count);
    access.point(list, first, count);
  }
  return static_cast<std::byte*>(first);
}

bool MessageDecoder::read_list(const Slot& slot, const Node& node, const Run& run, void* list) {
  std::size_t count = 0;
  if (!count_elements(slot, node, run, count)) return false;
  if (node.style == ListAccess::Style::array && count != node.type.length()) {
    return path_.expected(fmt::format("{} elements", node.type.length()), std::to_string(count));
  }
  if (count == 0) return true;
  if (!charge(count * node.heap_cost)) return false;
  if (node.style == ListAccess::Style::container) return insert_elements(slot, node, run, list);

  const Node& element = *node.element;
  const std::size_t size = element.type.size();
  std::byte* const first = make_elements(node, count, list);
  if (element.op == Op::message) {
    const auto read = [&, value = first](WireType, const char* at) mutable {
      at = read_nested(at, run.end,
                       [&](ByteRange body) { return read_message(element, body, value); });
      if (at == nullptr) path_.in_index(static_cast<std::size_t>(value - first) / size);
      value += size;
      return at;
    };
    return for_each_record(slot, run, read);
  }
  std::size_t index = 0;
  const auto read = [&](WireType wire, const char* at) {
    if (wire != element.wire) return read_packed(element, read_payload(at, run.end), first, index);
    at = read_value(element, at, run.end, first + index * size);
    if (at != nullptr) ++index;
    return at;
  };
  return for_each_record(slot, run, read) || path_.in_index(index);
}

bool MessageDecoder::insert_elements(const Slot& slot, const Node& node, const Run& run,
                                     void* list) {
  const Node& element = *node.element;
  std::size_t index = 0;
  const auto insert = [&](const char* at, const char* end) -> const char* {
    const detail::Temporary value(node.type.element());
    at = read_value(element, at, end, value.address());
    if (at == nullptr || !admit_key(node.type, node.float_keys, list, value.address()))
      return nullptr;
    node.type.access<ListAccess>().insert(list, value.address());
    ++index;
    return at;
  };
  const auto read = [&](WireType wire, const char* at) {
    if (wire == element.wire) return insert(at, run.end);
    const ByteRange values = read_payload(at, run.end);
    for (at = values.first; at != nullptr && at != values.end;) at = insert(at, values.end);
    return at;
  };
  return for_each_record(slot, run, read) || path_.in_index(index);
}

bool MessageDecoder::read_map(const Slot& slot, const Node& node, const Run& run, void* map) {
  std::size_t index = 0;
  return charge(run.count * node.heap_cost) &&
         for_each_record(slot, run, [&](WireType, const char* at) {
           return read_nested(at, run.end,
                              [&](ByteRange body) { return read_entry(node, body, index++, map); });
         });
}

bool MessageDecoder::read_entry(const Node& node, ByteRange body, std::size_t index, void* map) {
  const Slot& key_slot = node.element->slots[0];
  const Slot& value_slot = node.element->slots[1];
  std::array<Run, 2> runs;
  const detail::Temporary key(node.type.key());
  if (!scan(*node.element, {&key_slot, body.first}, body.end, nullptr, runs.data()) ||
      !read_field(key_slot, *key_slot.node, runs[0], key.address())) {
    path_.in_field("key");
    return path_.in_index(index);
  }
  if (!admit_key(node.type, node.float_keys, map, key.address())) return path_.in_index(index);
  void* value = node.type.access<MapAccess>().insert(map, key.address());
  return read_field(value_slot, *value_slot.node, runs[1], value) ||
         in_entry(path_, node.type, map, value, index);
}

bool MessageDecoder::read_variant(const Node& node, ByteRange body, void* variant) {
  const auto& access = node.type.access<VariantAccess>();
  const Slot* chosen = nullptr;
  Run run;
  const auto read_chosen = [&] {
    if (!charge(node.alternative_heaps[chosen->number - 1])) return false;
    void* held = access.emplace(variant, chosen->number - 1);
    return read_field(*chosen, *chosen->node, run, held) || path_.in_field(chosen->name);
  };
  for (const char* at = body.first; at != body.end;) {
    const ReadCursor found = find_slot(node, at, body.end);
    if (found.at == nullptr) return false;
    const char* const record = std::exchange(at, found.at);
    if (found.slot == nullptr) continue;
    at = skip_value(found.slot->wire, at, body.end);
    if (at == nullptr) {
      malformed();
      return false;
    }
    if (found.slot != chosen) {
      // Charging for a replaced alternative bounds the time that many changes can take.
      if (chosen != nullptr && !(charge(node.type.size()) && read_chosen())) return false;
      chosen = found.slot;
      run = {record, found.at};
    }
    run.end = at;
    ++run.count;
  }
  if (chosen != nullptr) return read_chosen();

  const std::span<const Field> alternatives = node.type.fields();
  const auto none =
      std::ranges::find(alternatives, Kind::none, [](const Field& f) { return f.type.kind(); });
  if (body.size() > 0 || none == alternatives.end()) {
    return path_.expected(node.type.name(),
                          body.size() > 0 ? "an unknown alternative" : "no alternative");
  }
  access.emplace(variant, none->number - 1);
  return true;
}

}  // namespace byname::pb
