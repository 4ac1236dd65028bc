#include "protobuf/encoder.hpp"

#include <fmt/format.h>

#include <byname/codec/json/encoder.hpp>
#include <byname/codec/protobuf/wire_shape.hpp>
#include <byname/codec/utf8.hpp>
#include <byname/reflection/array_access.hpp>
#include <byname/reflection/names.hpp>

#include "temporary.hpp"
#include "value_path.hpp"

namespace byname::pb {
namespace {

/// Each function writes at `at` and returns the position after, or null with the cause in `path_`.
/// Those that write a value expect the room that `write_tag` leaves.
class MessageEncoder {
 public:
  explicit MessageEncoder(Output& output)
      : output_(output), start_(output.size()), limit_(output.data() + output.capacity()) {}
  MessageEncoder(const MessageEncoder&) = delete;
  MessageEncoder& operator=(const MessageEncoder&) = delete;
  ~MessageEncoder() { output_.set_size(start_ + written_); }

  Status finish(const Node& root, const void* value, WriteCursor cursor) {
    char* at =
        cursor.slot != nullptr ? write_rest(cursor, value) : write_body(root, value, cursor.at);
    if (at == nullptr) return path_.status();
    written_ = offset(at) - start_;
    return {};
  }

 private:
  std::size_t offset(const char* at) const { return static_cast<std::size_t>(at - output_.data()); }

  char* room(char* at, std::size_t count) {
    if (static_cast<std::size_t>(limit_ - at) < count) [[unlikely]] {
      return grow(at, count);
    }
    if (at == nullptr) __builtin_unreachable();
    return at;
  }

  [[gnu::noinline]] char* grow(char* at, std::size_t count) {
    if (offset(at) + count > max_output_bytes) {
      path_.too_long();
      return nullptr;
    }
    output_.set_size(offset(at));
    at = output_.reserve(count);
    limit_ = output_.data() + output_.capacity();
    return at;
  }

  char* write_tag(const Slot& slot, char* at) {
    at = room(at, record_room);
    if (at == nullptr) return nullptr;
    const std::size_t size = slot.tag_size;
    store(at, slot.tag_bytes);
    return at + size;
  }

  /// Leaves one byte for the length of what `write` adds, and moves that along if it needs more.
  template <class Write>
  [[gnu::always_inline]] char* write_sized(char* at, Write write) {
    const std::size_t mark = offset(at);
    at = write(at + 1);
    if (at == nullptr) return nullptr;
    const std::size_t size = offset(at) - mark - 1;
    if (size >= 0x80) return widen_length(at, size);
    *(at - size - 1) = static_cast<char>(size);
    return at;
  }

  [[gnu::noinline]] char* widen_length(char* at, std::size_t size) {
    const std::size_t extra = varint_size(size) - 1;
    at = room(at, extra);
    if (at == nullptr) return nullptr;
    std::memmove(at - size + extra, at - size, size);
    write_varint_bytewise(at - size - 1, size);
    return at + extra;
  }

  template <class Write>
  [[gnu::always_inline]] char* write_nested(char* at, Write write) {
    if (depth_ == 0) {
      path_.too_deep();
      return nullptr;
    }
    --depth_;
    at = write_sized(at, write);
    ++depth_;
    return at;
  }

  template <class Write>
  char* write_converted(const Node& node, const void* value, Write write) {
    const detail::Temporary wire(node.type.element());
    return path_.to_wire(node.type, value, wire.address()) ? write(wire.address()) : nullptr;
  }

  char* write_bytes(std::string_view bytes, char* at) {
    // With some to spare, so that a few more fields do not make a large buffer move again.
    at = room(at, bytes.size() + 4 * record_room);
    if (at == nullptr) return nullptr;
    at = write_varint_bytewise(at, bytes.size());
    if (!bytes.empty()) std::memcpy(at, bytes.data(), bytes.size());
    return at + bytes.size();
  }

  char* write_text(const Node& node, std::string_view text, char* at) {
    if (node.is_utf8 && !detail::is_utf8(text)) {
      path_.expected("UTF-8", quoted(text));
      return nullptr;
    }
    return write_bytes(text, at);
  }

  [[gnu::noinline]] char* write_json(const Node& node, const void* value, char* at) {
    StringOutput text;
    return path_.adopt(json::encode(node.type, value, text)) ? write_bytes(text.view(), at)
                                                             : nullptr;
  }

  /// Its size is worked out first, so that the elements are copied only once.
  [[gnu::noinline]] char* write_array(const Node& node, const void* value, char* at) {
    if (depth_ == 0) {
      path_.too_deep();
      return nullptr;
    }
    const detail::ArrayRows rows(node.type, value);
    std::size_t shape_size = 0;
    for (const std::size_t length : rows.shape()) shape_size += varint_size(length);
    const std::size_t data_size = rows.size_in_bytes();
    const auto record_size = [](std::size_t size) {
      return size == 0 ? 0 : 1 + varint_size(size) + size;
    };
    const std::size_t size = record_size(shape_size) + record_size(data_size);
    at = room(at, size + 4 * record_room);
    if (at == nullptr) return nullptr;
    at = write_varint_bytewise(at, size);
    const auto start_record = [&](const Slot& slot, std::size_t payload) {
      if (payload == 0) return;
      *at++ = static_cast<char>(slot.tag_bytes);
      at = write_varint_bytewise(at, payload);
    };
    start_record(node.slots[0], shape_size);
    for (const std::size_t length : rows.shape()) at = write_varint_bytewise(at, length);
    start_record(node.slots[1], data_size);
    rows.copy_to(at);
    return at + data_size;
  }

  [[gnu::always_inline]] char* write_message(const Node& node, const void* value, char* at) {
    return write_nested(at, [&](char* body) { return write_fields(node, value, body); });
  }

  char* write_enumeration(const Node& node, const void* value, char* at) {
    const std::int64_t number = load_integer(node.type.element().kind(), value);
    if (node.declares(number)) return write_varint(at, static_cast<std::uint64_t>(number));
    path_.expected(node.type.name(), std::to_string(number));
    return nullptr;
  }

  [[gnu::noinline]] char* write_value(const Node& node, const void* value, char* at) {
    switch (node.op) {
      case Op::integer:
        return with_integer(node.type.kind(),
                            [&]<class T>(T) { return write_varint(at, load_bits<T>(value)); });
      case Op::real: std::memcpy(at, value, node.type.size()); return at + node.type.size();
      case Op::enumeration: return write_enumeration(node, value, at);
      case Op::std_string: return write_text(node, *static_cast<const std::string*>(value), at);
      case Op::std_string_view:
      case Op::text: return write_text(node, node.type.access<TextAccess>().view(value), at);
      case Op::json: return write_json(node, value, at);
      case Op::array: return write_array(node, value, at);
      case Op::message: return write_message(node, value, at);
      case Op::converted:
        return write_converted(
            node, value, [&](const void* wire) { return write_value(*node.element, wire, at); });
      default: return write_nested(at, [&](char* body) { return write_body(node, value, body); });
    }
  }

  char* write_record(const Slot& slot, const Node& node, const void* value, char* at) {
    at = write_tag(slot, at);
    return at == nullptr ? nullptr : write_value(node, value, at);
  }

  WriteCursor run_steps(const Slot* slot, const void* value, char* at) const {
    return slot->write(slot, at, limit_, static_cast<const std::byte*>(value));
  }

  char* write_fields(const Node& message, const void* value, char* at) {
    const WriteCursor cursor = run_steps(message.slots.data(), value, at);
    return cursor.slot->ends_message() ? cursor.at : write_rest(cursor, value);
  }

  [[gnu::noinline]] char* write_rest(WriteCursor cursor, const void* value) {
    while (!cursor.slot->ends_message()) {
      auto [slot, at] = cursor;
      const void* member = static_cast<const std::byte*>(value) + slot->offset;
      if (!slot->omits_zero || !is_zero(slot->node->type, member)) {
        at = write_field(*slot, *slot->node, member, at);
        if (at == nullptr) {
          path_.in_field(slot->name);
          return nullptr;
        }
      }
      cursor = run_steps(slot + 1, value, at);
    }
    return cursor.at;
  }

  char* write_field(const Slot& slot, const Node& node, const void* value, char* at) {
    switch (node.op) {
      case Op::list: return write_list(slot, node, value, at);
      case Op::map: return write_map(slot, node, value, at);
      case Op::optional: {
        const void* held = node.type.access<OptionalAccess>().get(value);
        return held == nullptr ? at : write_record(slot, *node.element, held, at);
      }
      case Op::converted:
        return write_converted(node, value, [&](const void* wire) {
          return write_field(slot, *node.element, wire, at);
        });
      default: return write_record(slot, node, value, at);
    }
  }

  /// Calls `write(element, at)` for each of a list's `count` elements.
  template <class Write>
  char* write_elements(const Node& node, const void* list, std::size_t count, char* at,
                       Write write) {
    const auto& access = node.type.access<ListAccess>();
    if (node.style == ListAccess::Style::container) {
      std::size_t index = 0;
      access.for_each(list, [&, end = &at](const void* element) {
        *end = write(element, *end);
        if (*end == nullptr) return path_.in_index(index);
        ++index;
        return true;
      });
      return at;
    }
    const auto* first = static_cast<const std::byte*>(access.at(list, 0));
    const std::size_t size = node.type.element().size();
    char* end = at;
    for (std::size_t i = 0; i < count; ++i) {
      end = write(first + i * size, end);
      if (end == nullptr) {
        path_.in_index(i);
        return nullptr;
      }
    }
    return end;
  }

  [[gnu::flatten, gnu::noinline]] char* write_list(const Slot& slot, const Node& node,
                                                   const void* list, char* at) {
    const auto& access = node.type.access<ListAccess>();
    const std::size_t count = access.size(list);
    if (count == 0) return at;
    const Node& element = *node.element;
    if (node.is_packed()) {
      at = write_tag(slot, at);
      return at == nullptr ? nullptr : write_packed(node, list, count, at);
    }
    return write_elements(node, list, count, at, [&](const void* value, char* end) {
      end = write_tag(slot, end);
      if (end == nullptr) return end;
      return element.op == Op::message ? write_message(element, value, end)
                                       : write_value(element, value, end);
    });
  }

  [[gnu::flatten, gnu::noinline]] char* write_packed(const Node& node, const void* list,
                                                     std::size_t count, char* at) {
    const Node& element = *node.element;
    if (element.op == Op::real && node.style != ListAccess::Style::container) {
      const auto* first = static_cast<const char*>(node.type.access<ListAccess>().at(list, 0));
      return write_bytes({first, count * element.type.size()}, at);
    }
    const auto write_all = [&](char* body, auto write) {
      return write_elements(node, list, count, body, [&](const void* value, char* end) {
        end = room(end, longest_varint);
        return end == nullptr ? nullptr : write(value, end);
      });
    };
    return write_sized(at, [&](char* body) {
      if (element.op != Op::integer) {
        return write_all(body, [&](auto... place) { return write_value(element, place...); });
      }
      return with_integer(element.type.kind(), [&]<class T>(T) {
        return write_all(body, [](const void* value, char* end) {
          return write_varint(end, load_bits<T>(value));
        });
      });
    });
  }

  [[gnu::noinline]] char* write_map(const Slot& slot, const Node& node, const void* map, char* at) {
    const Slot& key_slot = node.element->slots[0];
    const Slot& value_slot = node.element->slots[1];
    std::size_t index = 0;
    node.type.access<MapAccess>().for_each(map, [&](const void* key, const void* value) {
      const auto write_entry = [&](char* end) {
        end = write_record(key_slot, *key_slot.node, key, end);
        return end == nullptr ? nullptr : write_record(value_slot, *value_slot.node, value, end);
      };
      at = write_tag(slot, at);
      if (at != nullptr) at = write_nested(at, write_entry);
      if (at == nullptr) return path_.in_key(node.type.key(), key, index);
      ++index;
      return true;
    });
    return at;
  }

  char* write_variant(const Node& node, const void* variant, char* at) {
    const auto& access = node.type.access<VariantAccess>();
    const std::size_t index = access.index(variant);
    if (index >= node.fields().size()) {
      path_.fail("the variant holds no value");
      return nullptr;
    }
    const Slot& slot = node.slots[index];
    at = write_record(slot, *slot.node, access.get(variant), at);
    if (at == nullptr) path_.in_field(slot.name);
    return at;
  }

  char* write_body(const Node& node, const void* value, char* at) {
    switch (node.op) {
      case Op::variant: return write_variant(node, value, at);
      case Op::time:
        if (const auto parts = load_time(node.type, value)) {
          return write_fields(*node.element, &*parts, at);
        }
        path_.fail(fmt::format("the {} is outside protobuf's range", kind_name(node.type.kind())));
        return nullptr;
      case Op::converted:
        return write_converted(
            node, value, [&](const void* wire) { return write_body(*node.element, wire, at); });
      default: return write_fields(node, value, at);
    }
  }

  Output& output_;
  std::size_t start_;
  /// Stays 0 unless the whole message is written, also when a hook throws.
  std::size_t written_ = 0;
  char* limit_;
  /// Levels still allowed.
  int depth_ = max_nesting;
  detail::ValuePath path_{Code::internal};
};

}  // namespace

Status encode_rest(const Node& root, const void* value, WriteCursor cursor, Output& output) {
  return MessageEncoder(output).finish(root, value, cursor);
}

}  // namespace byname::pb
