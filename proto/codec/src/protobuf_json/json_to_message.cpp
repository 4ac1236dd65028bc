#include <algorithm>
#include <byname/codec/base64.hpp>
#include <byname/codec/json/character.hpp>
#include <byname/codec/protobuf/wire_shape.hpp>
#include <byname/reflection/names.hpp>
#include <byname/reflection/type_of.hpp>
#include <set>

#include "json/given_fields.hpp"
#include "json/reader.hpp"
#include "json/scalar_text.hpp"
#include "json/time_text.hpp"
#include "protobuf_json/transcode.hpp"

namespace byname::pb {
namespace {

using json::Document;
using json::Item;

/// A length is written last, so it always takes all the bytes that protobuf allows it.
constexpr std::size_t length_room = 5;

class MessageMaker : json::Reader {
 public:
  MessageMaker(const Spellings& spellings, std::string_view input, Decoding& decoding,
               Output& message)
      : Reader(input, decoding), spellings_(spellings), message_(message) {}

  Status run(const Node& root) {
    // The limit is on messages, and each may have an array or a map's object around it.
    document_.allow_levels(max_nesting + 2);
    const auto read_root = [&](Item& item) { return read_fields(unconverted(root), item); };
    return document_.read(read_root) ? Status() : path_.status();
  }

 private:
  bool read_fields(const Node& node, Item& item) {
    if (Document::lead(item) != '{') return mismatch("an object", item);
    json::GivenFields given;
    int filled = 0;
    return document_.each_member(item, [&](json::KeyValue& member) {
      std::string_view key;
      if (!document_.key(member, key)) return false;
      const Slot* slot = find_slot(node, key);
      if (slot == nullptr) return unknown_key(node, key, member);
      if (!given.add(slot - node.slots.data())) return repeated_key(quoted(json_name(node, *slot)));
      if (Document::is_null(member.value())) return true;
      if (node.op == Op::variant && ++filled > 1) {
        return path_.expected("one alternative", "several");
      }
      return read_field(*slot, member.value()) || path_.in_field(json_name(node, *slot));
    });
  }

  /// Whether the message is one that only protobuf has: a wrapper, a map's entry or an array.
  static bool is_made_up(const Node& node) {
    return !node.fields().empty() && node.slots.front().field == nullptr;
  }

  const Slot* find_slot(const Node& node, std::string_view key) const {
    const std::span<const Slot> slots = node.fields();
    if (is_made_up(node)) {
      const auto found =
          std::ranges::find(slots, key, [&](const Slot& slot) { return json_name(node, slot); });
      return found == slots.end() ? nullptr : &*found;
    }
    const Field* field = node.type.find_field(key);
    if (field == nullptr) field = find_spelled(node.type, node.type.fields(), key);
    if (field == nullptr) field = json::find_by_any_name(node.type, key);
    if (field == nullptr) return nullptr;
    return &*std::ranges::lower_bound(slots, field->number, {}, &Slot::number);
  }

  /// The field or enumerator that has this name in the schema, or null.
  template <class Named>
  const Named* find_spelled(Type type, std::span<const Named> all, std::string_view name) const {
    const std::vector<std::string>& names = spellings_.of(type);
    const auto index = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
    return index < all.size() ? &all[index] : nullptr;
  }

  bool unknown_key(const Node& node, std::string_view key, json::KeyValue& member) {
    // With its one key skipped, a variant would read as another alternative.
    if (node.op == Op::variant) return mismatch(node.type, key);
    if (!is_made_up(node) || !decoding_.refuse_unknown)
      return unknown_member(node.type, key, member);
    const std::string first = quoted(json_name(node, node.fields().front()));
    return path_.expected(
        node.fields().size() == 1
            ? "the key " + first
            : "the keys " + first + " and " + quoted(json_name(node, node.fields().back())),
        quoted(key));
  }

  bool read_field(const Slot& slot, Item& item) {
    const Node& node = unconverted(*slot.node);
    if (node.op == Op::map && is_map_key(node.type.key()))
      return read_map(slot, *node.element, item);
    if (node.op != Op::list && node.op != Op::map) {
      return put_tag(slot) && read_value(node.op == Op::optional ? *node.element : node, item);
    }
    if (Document::lead(item) != '[') return mismatch("an array", item);
    const auto read_elements = [&] {
      return each_index(item, [&](Item& element, std::size_t /*index*/) {
        return (node.is_packed() || put_tag(slot)) && read_value(*node.element, element);
      });
    };
    return node.is_packed() ? put_tag(slot) && put_sized(read_elements) : read_elements();
  }

  bool read_map(const Slot& slot, const Node& entry, Item& item) {
    if (Document::lead(item) != '{') return mismatch("an object", item);
    std::set<std::string> keys;
    return document_.each_member(item, [&](json::KeyValue& member) {
      const auto read_entry = [&] {
        const std::size_t start = message_.size();
        std::string_view key;
        if (!document_.key(member, key) || !put_tag(entry.slots[0]) ||
            !read_text(unconverted(*entry.slots[0].node), key)) {
          return false;
        }
        if (!keys.emplace(message_.view().substr(start)).second) return repeated_key(quoted(key));
        return (put_tag(entry.slots[1]) && read_value(*entry.slots[1].node, member.value())) ||
               path_.in_text_key(key);
      };
      return put_tag(slot) && put_sized(read_entry);
    });
  }

  bool read_value(const Node& maybe_converted, Item& item) {
    const Node& node = unconverted(maybe_converted);
    if (has_fields(node)) {
      return put_sized([&] { return read_fields(node, item); });
    }
    if (Document::lead(item) == '"') {
      std::string_view text;
      return document_.string(item, text) && read_text(node, text);
    }
    const Type type = scalar_type(node);
    return (may_be_bare(type.kind(), item) && put_scalar(node, Document::token(item))) ||
           mismatch(type, item);
  }

  /// From the contents of a string or a key.
  bool read_text(const Node& node, std::string_view text) {
    switch (node.type.kind()) {
      case Kind::json:
      case Kind::string: return put_varint(text.size()) && put(text);
      case Kind::bytes:
        return put_sized([&] {
          const auto bytes = read_base64(text, message_.reserve(base64_room(text)));
          if (bytes) message_.set_size(message_.size() + bytes->size());
          return bytes || mismatch(node.type, text);
        });
      case Kind::timestamp:
      case Kind::duration: {
        const std::optional<TimeParts> time = json::parse_time(node.type.kind(), text);
        if (!time) return mismatch(node.type, text);
        return put_sized([&] {
          return put_tag(node.element->slots[0]) && put_varint(time->seconds) &&
                 put_tag(node.element->slots[1]) && put_varint(time->nanos);
        });
      }
      default: return put_scalar(node, text) || mismatch(scalar_type(node), text);
    }
  }

  /// Flags and characters are plain numbers in the schema.
  static Type scalar_type(const Node& node) {
    if (node.type.data().is_flags) return type_of<std::uint64_t>();
    return json::is_character(node.type) ? type_of<std::int32_t>() : node.type;
  }

  /// False, with no cause, if the text is no such bool, number or enumerator.
  bool put_scalar(const Node& node, std::string_view text) {
    const Type type = scalar_type(node);
    const bool is_enum = type.kind() == Kind::enumeration;
    if (const Enumerator* named =
            is_enum ? find_spelled(type, type.enumerators(), text) : nullptr) {
      return put_varint(named->value);
    }
    alignas(std::uint64_t) std::array<char, 8> value{};
    if (!json::store_scalar_text(type, text, value.data())) return false;
    if (node.op == Op::real) return put({value.data(), type.size()});
    return put_varint(with_integer((is_enum ? type.element() : type).kind(),
                                   [&]<class T>(T) { return load_bits<T>(value.data()); }));
  }

  bool put_sized(FunctionRef<bool()> put_body) {
    const std::size_t start = message_.size();
    message_.reserve(length_room);
    message_.set_size(start + length_room);
    if (!put_body()) return false;
    if (message_.size() > max_output_bytes) return path_.too_long();
    std::size_t size = message_.size() - start - length_room;
    for (std::size_t i = 0; i < length_room; ++i, size >>= 7U) {
      message_.data()[start + i] = static_cast<char>(i + 1 < length_room ? size | 0x80U : size);
    }
    return true;
  }

  bool put_tag(const Slot& slot) {
    return put({reinterpret_cast<const char*>(&slot.tag_bytes), slot.tag_size});
  }

  bool put_varint(std::uint64_t bits) {
    const char* end = write_varint(message_.reserve(longest_varint), bits);
    message_.set_size(end - message_.data());
    return true;
  }

  bool put(std::string_view bytes) {
    message_.append(bytes);
    return true;
  }

  const Spellings& spellings_;
  Output& message_;
};

}  // namespace

Status json_to_message(const Node& root, const Spellings& spellings, std::string_view input,
                       Decoding& decoding, Output& message) {
  return MessageMaker(spellings, input, decoding, message).run(root);
}

}  // namespace byname::pb
