#pragma once

#include "array_shape.hpp"
#include "decode_budget.hpp"
#include "protobuf/plan.hpp"
#include "temporary.hpp"

namespace byname::pb {

/// One decode. A message is read in two passes: `scan` stores scalars and notes where the records
/// of every other field lie; then each of those is read whole. So a list is sized once, a
/// conversion runs once, and records may come in any order.
///
/// A function that fails returns false or null, with the cause in `path_`.
class MessageDecoder : detail::DecodeBudget {
 public:
  static Status decode(const Node& root, std::string_view input, void* value, Decoding& decoding) {
    const ByteRange body{input.data(), input.data() + input.size()};
    if (root.op != Op::message) return decode_converted(root, body, value, decoding);
    const ReadCursor cursor = run_steps(root, body, value);
    if (is_complete(cursor, body)) return {};
    return decode_rest(root, cursor, body.end, value, decoding);
  }

 private:
  /// From a field's first record to the end of its last; other fields' may lie between.
  struct Run {
    const char* first = nullptr;
    /// After the first record's tag.
    const char* first_value = nullptr;
    const char* end = nullptr;
    std::size_t count = 0;
  };

  explicit MessageDecoder(Decoding& decoding) : DecodeBudget(decoding) {}
  static Status decode_converted(const Node& root, ByteRange body, void* value, Decoding& decoding);
  static Status decode_rest(const Node& root, ReadCursor cursor, const char* end, void* value,
                            Decoding& decoding);

  static ReadCursor run_steps(const Node& message, ByteRange body, void* value) {
    const Slot* first = message.slots.data();
    return first->read(first, body.first, body.end, static_cast<std::byte*>(value));
  }
  static bool is_complete(ReadCursor cursor, ByteRange body) {
    return cursor.at == body.end && cursor.slot->ends_message();
  }
  bool read_message(const Node& message, ByteRange body, void* value) {
    const ReadCursor cursor = run_steps(message, body, value);
    return is_complete(cursor, body) || read_rest(message, cursor, body.end, value);
  }

  // Messages and values: decoder.cpp.
  bool read_body(const Node& node, ByteRange body, void* value);
  bool read_rest(const Node& message, ReadCursor cursor, const char* end, void* value);
  bool scan(const Node& message, ReadCursor cursor, const char* end, void* value, Run* runs);
  /// A record's slot and its value; or, for one that was skipped, no slot and the next record.
  ReadCursor find_slot(const Node& message, const char* at, const char* end);
  bool settle_unseen(const Node& message, std::uint64_t seen, void* value);
  bool read_field(const Slot& slot, const Node& node, const Run& run, void* value);
  bool read_merged(const Slot& slot, const Node& node, const Run& run, void* value);
  const char* read_value(const Node& node, const char* at, const char* end, void* value);
  const char* read_enumeration(const Node& node, const char* at, const char* end, void* value);
  const char* read_packed(const Node& node, ByteRange values, std::byte* first, std::size_t& index);
  template <class T>
  const char* read_integer(const Node& node, const char* at, const char* end, void* value);
  const char* read_text(const Node& node, const char* at, const char* end, void* value);
  const char* read_json(const Node& node, const char* at, const char* end, void* value);
  bool read_time(const Node& node, ByteRange body, void* value);

  // Lists, maps and variants: decode_containers.cpp.
  bool read_list(const Slot& slot, const Node& node, const Run& run, void* list);
  bool count_elements(const Slot& slot, const Node& node, const Run& run, std::size_t& count);
  std::byte* make_elements(const Node& node, std::size_t count, void* list);
  bool insert_elements(const Slot& slot, const Node& node, const Run& run, void* list);
  bool read_map(const Slot& slot, const Node& node, const Run& run, void* map);
  bool read_entry(const Node& node, ByteRange body, std::size_t index, void* map);
  bool read_variant(const Node& node, ByteRange body, void* variant);

  // Arrays: decode_arrays.cpp.
  bool read_array(const Node& node, ByteRange body, void* array);

  /// Calls `read(wire type, value)`, which returns the value's end, for each of the slot's records.
  template <class Read>
  bool for_each_record(const Slot& slot, const Run& run, Read read) {
    for (const char* at = run.first; at != run.end;) {
      if (slot.matches(at, run.end)) [[likely]] {
        at = read(slot.wire, at + slot.tag_size);
      } else if (const auto [next, tag] = read_short_varint(at, run.end);
                 number_in(tag) == slot.number) {
        at = read(wire_type_in(tag), next);
      } else {
        at = skip_record(at, run.end, max_nesting);
      }
      if (at == nullptr) return false;
    }
    return true;
  }

  /// Runs `read` on a message's body, one level deeper.
  template <class Read>
  [[gnu::always_inline]] const char* read_nested(const char* at, const char* end, Read read) {
    const ByteRange body = read_payload(at, end);
    if (body.first == nullptr) return malformed();
    if (depth_ == 0) {
      path_.too_deep();
      return nullptr;
    }
    --depth_;
    const bool ok = read(body);
    ++depth_;
    return ok ? body.end : nullptr;
  }

  /// Runs `read` on a wire value, and converts that.
  template <class Read>
  bool read_converted(const Node& node, void* value, Read read) {
    const detail::Temporary wire(node.type.element());
    return read(wire.address()) && path_.from_wire(node.type, wire.address(), value);
  }

  // Failures: decode_faults.cpp.
  [[gnu::cold]] std::nullptr_t malformed();
  [[gnu::cold]] std::nullptr_t out_of_range(Type type, std::uint64_t bits);
  [[gnu::cold]] void unknown_field(const Node& message, std::uint32_t number);
  [[gnu::cold]] void wrong_wire_type(const Slot& slot, WireType wire);

  /// Levels still allowed.
  int depth_ = max_nesting;
};

}  // namespace byname::pb
