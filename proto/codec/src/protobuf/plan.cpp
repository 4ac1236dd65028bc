#include "protobuf/plan.hpp"

#include <algorithm>
#include <byname/codec/protobuf/wire_shape.hpp>
#include <byname/reflection/array_access.hpp>
#include <byname/reflection/type_of.hpp>
#include <map>

#include "absent_fields.hpp"
#include "float_keys.hpp"
#include "heap_cost.hpp"
#include "protobuf/steps.hpp"
#include "temporary.hpp"

namespace byname::pb {
namespace {

using detail::InitialValues;

WireType wire_type_of(Type type) {
  if (type.wire().kind() == Kind::optional) {
    const Type held = type.wire().element();
    return needs_wrapper(held) ? WireType::length : wire_type_of(held);
  }
  switch (field_type_of(type)) {
    case FieldType::float32: return WireType::fixed32;
    case FieldType::float64: return WireType::fixed64;
    case FieldType::string:
    case FieldType::bytes:
    case FieldType::message: return WireType::length;
    default: return WireType::varint;
  }
}

Op op_of(Type type) {
  const Access* access = type.data().access;
  switch (type.kind()) {
    case Kind::string:
    case Kind::bytes:
      if (access == type_of<std::string>().data().access) return Op::std_string;
      return access == type_of<std::string_view>().data().access ? Op::std_string_view : Op::text;
    case Kind::enumeration: return Op::enumeration;
    case Kind::none:
    case Kind::structure:
    case Kind::tuple: return Op::message;
    case Kind::list: return Op::list;
    case Kind::map: return Op::map;
    case Kind::optional: return Op::optional;
    case Kind::variant: return Op::variant;
    case Kind::array: return Op::array;
    case Kind::json: return Op::json;
    case Kind::timestamp:
    case Kind::duration: return Op::time;
    case Kind::converted: return Op::converted;
    default: return is_float(type.kind()) ? Op::real : Op::integer;
  }
}

/// Whether each record simply replaces the value.
bool last_record_wins(Type type) {
  return op_of(type.kind() == Kind::optional ? type.element() : type) <= Op::json;
}

Slot make_slot(std::uint32_t number, const Node* node, const Field* field = nullptr) {
  Slot slot;
  slot.number = number;
  slot.node = node;
  slot.wire = node->wire;
  slot.is_utf8 = node->is_utf8;
  slot.field = field;
  if (field != nullptr) slot.name = field->name;
  std::array<char, 8> tag{};
  const std::uint64_t value = std::uint64_t{number} << 3U | static_cast<unsigned>(node->wire);
  slot.tag_size = static_cast<std::uint8_t>(write_varint_bytewise(tag.data(), value) - tag.data());
  slot.tag_bytes = load<std::uint64_t>(tag.data());
  if (slot.tag_size <= 4) {
    slot.guess = load<std::uint32_t>(tag.data());
    slot.guess_mask = UINT32_MAX >> (32U - 8U * slot.tag_size);
  }
  return slot;
}

Slot unnamed_slot(std::uint32_t number, const Node* node, const Field* field = nullptr) {
  Slot slot = make_slot(number, node, field);
  slot.unnamed = true;
  // Zero may be no enumerator, so even an absent one must be looked at.
  slot.deferred =
      node->op == Op::enumeration || !last_record_wins(node->type) || node->op == Op::message;
  return slot;
}

void set_slots(Node& message, std::vector<Slot> slots) {
  std::ranges::sort(slots, {}, &Slot::number);
  slots.emplace_back();
  message.slots = std::move(slots);
  std::uint64_t bits = 0;
  for (Slot& slot : message.slots) {
    set_steps(slot);
    slot.earlier_bits = std::exchange(bits, bits | slot.bit);
    if (!slot.deferred) continue;
    slot.run = static_cast<std::uint32_t>(message.deferred.size());
    message.deferred.push_back(&slot);
  }
}

class Planner {
 public:
  explicit Planner(std::vector<std::unique_ptr<Node>>& nodes) : nodes_(nodes) {}

  const Node* root(Type type) {
    const Node* root = is_whole_message(type) ? node(type) : wrapper(type, result_name);
    for (const auto& [data, built] : known_) {
      if (data->kind == Kind::structure && !data->is_overlay) mark_prefilled(*built);
    }
    return root;
  }

 private:
  Node& add(Type type) {
    Node& added = *nodes_.emplace_back(std::make_unique<Node>());
    added.type = type;
    return added;
  }

  const Node* node(Type type) {
    const auto [entry, is_new] = known_.try_emplace(&type.data());
    if (!is_new) return entry->second;
    // A recursive type meets this node again before it is complete, and reads only these.
    Node& added = *(entry->second = &add(type));
    added.op = op_of(type);
    added.wire = wire_type_of(type);
    added.is_utf8 = type.kind() == Kind::string || type.kind() == Kind::json;
    added.heap_cost = detail::heap_per_part(type);
    added.float_keys = detail::float_keys_of(type);
    fill(added, type);
    return &added;
  }

  void fill(Node& added, Type type) {
    switch (added.op) {
      case Op::enumeration:
        for (unsigned value = 0; value < 64; ++value) {
          if (is_declared(type, value)) added.small_values |= std::uint64_t{1} << value;
        }
        break;
      case Op::message:
        set_slots(added, type.kind() == Kind::structure ? members(added) : parts(type));
        break;
      case Op::variant:
        set_slots(added, parts(type));
        for (const Field& part : type.fields()) {
          added.alternative_heaps.push_back(detail::heap_per_alternative(type, part));
        }
        break;
      case Op::array: set_slots(added, array_parts(type)); break;
      case Op::time: added.element = time_parts(type); break;
      case Op::converted: added.element = node(type.element()); break;
      case Op::optional: added.element = single(type.element()); break;
      case Op::list:
        added.element = single(type.element());
        added.style = type.access<ListAccess>().style();
        break;
      case Op::map: added.element = entry(type); break;
      default: break;
    }
  }

  /// The node for a value that must fill exactly one record.
  const Node* single(Type type) { return needs_wrapper(type) ? wrapper(type, {}) : node(type); }

  const Node* wrapper(Type type, std::string_view name) {
    Slot slot = unnamed_slot(1, node(type));
    slot.name = name;
    Node& added = add(type);
    set_slots(added, {slot});
    return &added;
  }

  const Node* entry(Type map) {
    std::vector slots{unnamed_slot(1, single(map.key())), unnamed_slot(2, single(map.element()))};
    for (Slot& slot : slots) slot.deferred = true;
    Node& added = add(map);
    set_slots(added, std::move(slots));
    return &added;
  }

  const Node* time_parts(Type type) {
    std::vector slots{make_slot(1, node(type_of<std::int64_t>())),
                      make_slot(2, node(type_of<std::int32_t>()))};
    slots[1].offset = offsetof(TimeParts, nanos);
    for (Slot& slot : slots) slot.omits_zero = true;
    Node& added = add(type);
    set_slots(added, std::move(slots));
    return &added;
  }

  std::vector<Slot> array_parts(Type array) {
    std::vector slots{make_slot(1, node(type_of<std::vector<std::uint64_t>>())),
                      make_slot(2, array_data(array))};
    slots[0].name = "shape";
    slots[1].name = "data";
    return slots;
  }

  const Node* array_data(Type array) {
    const FieldType declared = array_data_type(array);
    if (declared == FieldType::bytes) return node(type_of<Bytes>());
    const Type scalar = detail::array_scalar(array);
    Node& number = add(scalar);
    number.op = declared == FieldType::boolean ? Op::integer : Op::real;
    number.wire = declared == FieldType::boolean ? WireType::varint
                  : scalar.size() == 4           ? WireType::fixed32
                                                 : WireType::fixed64;
    Node& list = add(array);
    list.op = Op::list;
    list.element = &number;
    return &list;
  }

  std::vector<Slot> parts(Type type) {
    std::vector<Slot> slots;
    for (const Field& part : type.fields()) {
      const bool is_alternative = type.kind() == Kind::variant;
      const Node* held = is_alternative ? single(part.wire_type) : node(part.wire_type);
      slots.emplace_back(unnamed_slot(part.number, held, &part)).offset = part.offset;
    }
    return slots;
  }

  std::vector<Slot> members(Node& message) {
    const InitialValues initial(message.type);
    std::vector<Slot> slots;
    for (const Field& field : message.type.fields()) {
      Slot& slot = slots.emplace_back(make_slot(field.number, node(field.wire_type), &field));
      slot.offset = field.offset;
      slot.omits_zero = omits_zero(field, initial.of(field));
      slot.deferred = !last_record_wins(field.wire_type);
      if (detail::needs_settling(field) && !slot.deferred) {
        slot.bit = message.must_see + 1;
        message.must_see |= slot.bit;
        slot.deferred = slot.bit == 0;
      }
    }
    return slots;
  }

  static void mark_prefilled(Node& message) {
    if (message.deferred.empty()) return;
    const InitialValues initial(message.type);
    for (Slot& slot : message.slots) {
      if (slot.deferred) slot.prefilled = make_blank(*slot.node, initial.of(*slot.field));
    }
  }

  std::vector<std::unique_ptr<Node>>& nodes_;
  std::map<const TypeData*, Node*> known_;
};

bool blank_container(const Node& node, void* container) {
  const auto& access = node.type.access<ContainerAccess>();
  const bool held = access.size(container) > 0;
  access.clear(container);
  return held;
}

bool blank_array(const Node& node, void* list) {
  const auto& access = node.type.access<ListAccess>();
  bool held = false;
  for (std::size_t i = 0; i < node.type.length(); ++i) {
    held |= make_blank(*node.element, const_cast<void*>(access.at(list, i)));
  }
  return held;
}

bool blank_fields(const Node& message, void* value) {
  bool held = false;
  for (const Slot& slot : message.fields()) {
    void* member = static_cast<std::byte*>(value) + slot.offset;
    if (const Type type = slot.node->type; slot.omits_zero && !is_zero(type, member)) {
      copy_value(type, member, detail::Temporary(type).address());
      held = true;
    }
    held |= make_blank(*slot.node, member);
  }
  return held;
}

}  // namespace

Plan::Plan(Type type) : root_(Planner(nodes_).root(type)) {}

bool make_blank(const Node& node, void* value) {
  switch (node.op) {
    case Op::message: return blank_fields(node, value);
    case Op::list:
    case Op::map:
      return node.style == ListAccess::Style::array ? blank_array(node, value)
                                                    : blank_container(node, value);
    case Op::optional: {
      const bool held = node.type.access<OptionalAccess>().get(value) != nullptr;
      node.type.access<OptionalAccess>().reset(value);
      return held;
    }
    default: return false;
  }
}

}  // namespace byname::pb
