#include "protobuf/decoder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <byname/codec/utf8.hpp>
#include <byname/reflection/names.hpp>

#include "absent_fields.hpp"
#include "json/free_form.hpp"
#include "protobuf/short_text.hpp"
#include "time_limits.hpp"

namespace byname::pb {
namespace {

/// Reads as zero, or as empty, in every wire type.
constexpr std::array<char, 8> zero_value{};

}  // namespace

template <class T>
[[gnu::always_inline]] inline const char* MessageDecoder::read_integer(const Node& node,
                                                                       const char* at,
                                                                       const char* end,
                                                                       void* value) {
  const auto [next, bits] = read_varint(at, end);
  if (next == nullptr) return malformed();
  return store_bits<T>(value, bits) ? next : out_of_range(node.type, bits);
}

const char* MessageDecoder::read_enumeration(const Node& node, const char* at, const char* end,
                                             void* value) {
  const auto [next, bits] = read_varint(at, end);
  if (next == nullptr) return malformed();
  if (!node.declares(static_cast<std::int64_t>(bits))) return out_of_range(node.type, bits);
  with_integer(node.type.element().kind(),
               [value, number = bits]<class T>(T) { store_bits<T>(value, number); });
  return next;
}

const char* MessageDecoder::read_text(const Node& node, const char* at, const char* end,
                                      void* value) {
  const ByteRange payload = read_payload(at, end);
  if (payload.first == nullptr) return malformed();
  const std::string_view text(payload.first, payload.size());
  if (node.is_utf8 && !detail::is_utf8(text)) {
    path_.expected("UTF-8", quoted(text));
    return nullptr;
  }
  if (!node.type.data().is_view && !charge(text.size())) return nullptr;
  if (node.op == Op::std_string) {
    auto& target = *static_cast<std::string*>(value);
    if (!assign_short(target, text)) target = std::string(text);
  } else {
    node.type.access<TextAccess>().assign(value, text);
  }
  return payload.end;
}

[[gnu::noinline]] const char* MessageDecoder::read_json(const Node& node, const char* at,
                                                        const char* end, void* value) {
  const ByteRange text = read_payload(at, end);
  if (text.first == nullptr) return malformed();
  const Status status =
      json::decode_free_form(node.type, {text.first, text.size()}, value, decoding_);
  return path_.adopt(status) ? text.end : nullptr;
}

[[gnu::noinline]] const char* MessageDecoder::read_value(const Node& node, const char* at,
                                                         const char* end, void* value) {
  switch (node.op) {
    case Op::integer:
      return with_integer(node.type.kind(),
                          [&]<class T>(T) { return read_integer<T>(node, at, end, value); });
    case Op::real: {
      const char* next = skip_value(node.wire, at, end);
      if (next == nullptr) return malformed();
      std::memcpy(value, at, node.type.size());
      return next;
    }
    case Op::enumeration: return read_enumeration(node, at, end, value);
    case Op::std_string:
    case Op::std_string_view:
    case Op::text: return read_text(node, at, end, value);
    case Op::json: return read_json(node, at, end, value);
    case Op::message:
      return read_nested(at, end, [&](ByteRange body) { return read_message(node, body, value); });
    case Op::optional:
      if (!charge(node.heap_cost)) return nullptr;
      return read_value(*node.element, at, end, node.type.access<OptionalAccess>().emplace(value));
    case Op::converted: {
      const auto read = [&](void* wire) {
        at = read_value(*node.element, at, end, wire);
        return at != nullptr;
      };
      return read_converted(node, value, read) ? at : nullptr;
    }
    default:
      return read_nested(at, end, [&](ByteRange body) { return read_body(node, body, value); });
  }
}

[[gnu::flatten]] const char* MessageDecoder::read_packed(const Node& node, ByteRange values,
                                                         std::byte* first, std::size_t& index) {
  const std::size_t size = node.type.size();
  std::byte* element = first + index * size;
  if (node.op == Op::real) {
    if (values.size() > 0) std::memcpy(element, values.first, values.size());
    index += values.size() / size;
    return values.end;
  }
  const auto read_all = [&](auto read) {
    const char* at = values.first;
    std::byte* next = element;
    for (const char* const end = values.end; at != end; next += size) {
      at = read(at, end, next);
      if (at == nullptr) break;
    }
    index = static_cast<std::size_t>(next - first) / size;
    return at;
  };
  if (node.op != Op::integer) {
    return read_all([&](auto... place) { return read_value(node, place...); });
  }
  return with_integer(node.type.kind(), [&]<class T>(T) {
    return read_all([&](auto... place) { return read_integer<T>(node, place...); });
  });
}

ReadCursor MessageDecoder::find_slot(const Node& message, const char* at, const char* end) {
  const auto [value, tag] = read_short_varint(at, end);
  const std::uint32_t number = number_in(tag);
  const WireType wire = wire_type_in(tag);
  const std::span<const Slot> slots = message.fields();
  const auto slot = std::ranges::lower_bound(slots, number, {}, &Slot::number);
  const bool is_known = slot != slots.end() && slot->number == number;
  if (is_known) {
    if (wire == slot->wire) return {&*slot, value};
    const Node* list = slot->node;
    while (list->op == Op::converted) list = list->element;
    if (list->op == Op::list && wire == list->element->wire) return {&*slot, value};
  }
  const char* next = skip_record(at, end, depth_);
  if (next == nullptr) return {nullptr, malformed()};
  if (is_known) {
    wrong_wire_type(*slot, wire);
    return ReadCursor{};
  }
  if (decoding_.refuse_unknown && number >= first_hashed_number) {
    unknown_field(message, number);
    return ReadCursor{};
  }
  return {nullptr, next};
}

bool MessageDecoder::scan(const Node& message, ReadCursor cursor, const char* end, void* value,
                          Run* runs) {
  auto [slot, at] = cursor;
  std::uint64_t seen = slot->earlier_bits;
  while (at != end) {
    const char* const record = at;
    // Senders write fields in number order, so the right slot is nearly always just ahead.
    while (!slot->ends_message() && !slot->matches(at, end)) ++slot;
    if (slot->ends_message()) {
      const ReadCursor found = find_slot(message, at, end);
      if (found.at == nullptr) return false;
      at = found.at;
      if (found.slot == nullptr) continue;
      slot = found.slot;
    } else if (!slot->deferred) {
      const ReadCursor reached = slot->read(slot, at, end, static_cast<std::byte*>(value));
      seen |= slot->earlier_bits ^ reached.slot->earlier_bits;
      slot = reached.slot;
      at = reached.at;
      if (at != record) continue;
      at += slot->tag_size;
    } else {
      at += slot->tag_size;
    }
    if (slot->deferred) {
      Run& run = runs[slot->run];
      if (run.count == 0) run = {record, at};
      at = skip_value(wire_type_in(load<std::uint8_t>(record)), at, end);
      std::size_t count = 1;
      for (; at != nullptr && slot->matches(at, end); ++count) {
        at = skip_value(slot->wire, at + slot->tag_size, end);
      }
      if (at == nullptr) {
        malformed();
        return path_.in_field(slot->name);
      }
      run.end = at;
      run.count += count;
    } else {
      at = read_value(*slot->node, at, end, static_cast<std::byte*>(value) + slot->offset);
      if (at == nullptr) return path_.in_field(slot->name);
      seen |= slot->bit;
    }
    ++slot;
  }
  return seen == message.must_see || settle_unseen(message, seen, value);
}

bool MessageDecoder::settle_unseen(const Node& message, std::uint64_t seen, void* value) {
  // Bits are in declaration order, so the first missing argument is the one reported.
  for (std::uint64_t unseen = message.must_see & ~seen; unseen != 0; unseen &= unseen - 1) {
    const auto slot = std::ranges::find(message.slots, unseen & -unseen, &Slot::bit);
    if (!detail::settle_absent(*slot->field, value, path_)) return false;
  }
  return true;
}

bool MessageDecoder::read_rest(const Node& message, ReadCursor cursor, const char* end,
                               void* value) {
  boost::container::small_vector<Run, 12> runs(message.deferred.size());
  if (!scan(message, cursor, end, value, runs.data())) return false;
  for (const Slot* slot : message.deferred) {
    const Run& run = runs[slot->run];
    if (run.count == 0 && !slot->unnamed) {
      if (detail::needs_settling(*slot->field) &&
          !detail::settle_absent(*slot->field, value, path_)) {
        return false;
      }
      continue;
    }
    void* member = static_cast<std::byte*>(value) + slot->offset;
    if (slot->prefilled) make_blank(*slot->node, member);
    if (!read_field(*slot, *slot->node, run, member)) return path_.in_field(slot->name);
  }
  return true;
}

bool MessageDecoder::read_field(const Slot& slot, const Node& node, const Run& run, void* value) {
  switch (node.op) {
    case Op::list: return read_list(slot, node, run, value);
    case Op::map: return read_map(slot, node, run, value);
    case Op::optional:
      if (run.count == 0) return true;
      return charge(node.heap_cost) &&
             read_field(slot, *node.element, run,
                        node.type.access<OptionalAccess>().emplace(value));
    case Op::converted:
      return read_converted(node, value,
                            [&](void* wire) { return read_field(slot, *node.element, run, wire); });
    default: break;
  }
  if (run.count == 0) {
    return read_value(node, zero_value.data(), zero_value.data() + 8, value) != nullptr;
  }
  if (run.count > 1 && node.op >= Op::message) return read_merged(slot, node, run, value);
  if (run.count == 1) return read_value(node, run.first_value, run.end, value) != nullptr;
  return for_each_record(
      slot, run, [&](WireType, const char* at) { return read_value(node, at, run.end, value); });
}

/// Protobuf defines a merge as reading the bodies one after another.
bool MessageDecoder::read_merged(const Slot& slot, const Node& node, const Run& run, void* value) {
  const auto room = static_cast<std::size_t>(run.end - run.first) + longest_varint;
  if (!charge(room)) return false;
  char* const first = static_cast<char*>(decoding_.scratch.allocate(room)) + longest_varint;
  char* end = first;
  const bool copied = for_each_record(slot, run, [&](WireType, const char* at) -> const char* {
    const ByteRange body = read_payload(at, run.end);
    // A record that one body leaves open must not be closed by the next.
    for (at = body.first; at != body.end;) {
      at = skip_record(at, body.end, depth_);
      if (at == nullptr) return malformed();
    }
    end = std::copy(body.first, body.end, end);
    return body.end;
  });
  const auto size = static_cast<std::size_t>(end - first);
  char* const length = first - varint_size(size);
  write_varint_bytewise(length, size);
  return copied && read_value(node, length, end, value) != nullptr;
}

bool MessageDecoder::read_time(const Node& node, ByteRange body, void* value) {
  TimeParts parts;
  return read_message(*node.element, body, &parts) &&
         (store_time(node.type, value, parts) ||
          path_.expected(detail::time_limits(node.type),
                         fmt::format("{} seconds and {} nanos", parts.seconds, parts.nanos)));
}

bool MessageDecoder::read_body(const Node& node, ByteRange body, void* value) {
  switch (node.op) {
    case Op::variant: return read_variant(node, body, value);
    case Op::array: return read_array(node, body, value);
    case Op::time: return read_time(node, body, value);
    case Op::converted:
      return read_converted(node, value,
                            [&](void* wire) { return read_body(*node.element, body, wire); });
    default: return read_message(node, body, value);
  }
}

Status MessageDecoder::decode_converted(const Node& root, ByteRange body, void* value,
                                        Decoding& decoding) {
  MessageDecoder decoder(decoding);
  return decoder.read_body(root, body, value) ? Status() : decoder.path_.status();
}

Status MessageDecoder::decode_rest(const Node& root, ReadCursor cursor, const char* end,
                                   void* value, Decoding& decoding) {
  MessageDecoder decoder(decoding);
  return decoder.read_rest(root, cursor, end, value) ? Status() : decoder.path_.status();
}

}  // namespace byname::pb
