#include <byname/codec/base64.hpp>
#include <byname/codec/json/encoder.hpp>
#include <byname/codec/protobuf/wire_shape.hpp>
#include <tuple>

#include "json/escape.hpp"
#include "json/time_text.hpp"
#include "protobuf_json/transcode.hpp"
#include "value_path.hpp"

namespace byname::pb {
namespace {

/// Relies on how the encoder writes: fields in number order, each in one run, packed where it can.
/// A function that is given `rest` takes what it prints off the front.
class MessagePrinter {
 public:
  MessagePrinter(const Spellings& spellings, Output& output)
      : spellings_(spellings), output_(output), kept_size_(output.size()) {}
  MessagePrinter(const MessagePrinter&) = delete;
  MessagePrinter& operator=(const MessagePrinter&) = delete;
  ~MessagePrinter() { output_.set_size(kept_size_); }

  Status run(const Node& root, ByteRange body) {
    print_fields(unconverted(root), body);
    if (is_too_long()) {
      detail::ValuePath path(Code::internal);
      path.too_long();
      return path.status();
    }
    kept_size_ = output_.size();
    return {};
  }

 private:
  void print_fields(const Node& message, ByteRange rest) {
    output_.push_back('{');
    for (const Slot& slot : message.fields()) {
      if (!take_tag(slot, rest)) continue;
      separate();
      json::write_quoted(json_name(message, slot), output_);
      output_.push_back(':');
      print_field(slot, rest);
    }
    output_.push_back('}');
  }

  void print_field(const Slot& slot, ByteRange& rest) {
    const Node& node = unconverted(*slot.node);
    if (node.op != Op::list && node.op != Op::map) {
      return print_value(node.op == Op::optional ? *node.element : node, rest);
    }
    const bool is_object = node.op == Op::map && is_map_key(node.type.key());
    output_.push_back(is_object ? '{' : '[');
    if (node.is_packed()) {
      for (ByteRange values = take_payload(rest); values.size() > 0 && !is_too_long();) {
        separate();
        print_value(*node.element, values);
      }
    } else {
      do {
        separate();
        is_object ? print_entry(*node.element, take_payload(rest))
                  : print_value(*node.element, rest);
      } while (take_tag(slot, rest));
    }
    output_.push_back(is_object ? '}' : ']');
  }

  void print_entry(const Node& entry, ByteRange rest) {
    take_tag(entry.slots[0], rest);
    print_value(*entry.slots[0].node, rest, /*as_key=*/true);
    output_.push_back(':');
    take_tag(entry.slots[1], rest);
    print_value(*entry.slots[1].node, rest);
  }

  void print_value(const Node& maybe_converted, ByteRange& rest, bool as_key = false) {
    const Node& node = unconverted(maybe_converted);
    if (node.wire == WireType::length) return print_payload(node, take_payload(rest));
    if (node.op == Op::real) {
      // It fails only on an output that is too long, which `run` reports.
      std::ignore = json::encode(node.type, rest.first, output_, Int64As::string);
      rest.first += node.type.size();
      return;
    }
    const std::uint64_t bits = take_varint(rest);
    const FieldType type = field_type_of(node.type);
    // JavaScript's numbers cannot hold 64 bits, so those go in quotes.
    const bool in_quotes = as_key || type == FieldType::int64 || type == FieldType::uint64 ||
                           type == FieldType::enumeration;
    if (in_quotes) output_.push_back('"');
    output_.append(varint_text(node.type, type, bits));
    if (in_quotes) output_.push_back('"');
  }

  std::string varint_text(Type type, FieldType field_type, std::uint64_t bits) const {
    const auto number = static_cast<std::int64_t>(bits);
    switch (field_type) {
      case FieldType::boolean: return bits != 0 ? "true" : "false";
      case FieldType::enumeration:
        return spellings_.of(type)[find_enumerator(type, number) - type.enumerators().data()];
      case FieldType::uint64: return std::to_string(bits);
      default: return std::to_string(number);
    }
  }

  void print_payload(const Node& node, ByteRange body) {
    if (has_fields(node)) return print_fields(node, body);
    if (node.is_utf8) return json::write_quoted({body.first, body.size()}, output_);
    output_.push_back('"');
    if (node.op == Op::time) {
      TimeParts time;
      if (take_tag(node.element->slots[0], body)) time.seconds = take_varint(body);
      if (take_tag(node.element->slots[1], body)) time.nanos = take_varint(body);
      json::write_time(node.type.kind(), time, output_);
    } else {
      write_base64({body.first, body.size()}, output_);
    }
    output_.push_back('"');
  }

  /// False if the next record is not the slot's, or if no more should be printed.
  bool take_tag(const Slot& slot, ByteRange& rest) const {
    const auto [value, tag] = read_short_varint(rest.first, rest.end);
    if (value == nullptr || number_in(tag) != slot.number) return false;
    rest.first = value;
    return !is_too_long();
  }

  static std::uint64_t take_varint(ByteRange& rest) {
    const auto [next, bits] = read_varint(rest.first, rest.end);
    rest.first = next;
    return bits;
  }

  static ByteRange take_payload(ByteRange& rest) {
    const ByteRange body = read_payload(rest.first, rest.end);
    rest.first = body.end;
    return body;
  }

  /// Comes before each part of an array or object.
  void separate() {
    const char last = output_.view().back();
    if (last != '{' && last != '[') output_.push_back(',');
  }

  bool is_too_long() const { return output_.size() > max_output_bytes; }

  const Spellings& spellings_;
  Output& output_;
  /// Moves only once the whole message is written.
  std::size_t kept_size_;
};

}  // namespace

Status message_to_json(const Node& root, const Spellings& spellings, std::string_view message,
                       Output& output) {
  return MessagePrinter(spellings, output)
      .run(root, {message.data(), message.data() + message.size()});
}

}  // namespace byname::pb
