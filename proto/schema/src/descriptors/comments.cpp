#include "descriptors/comments.hpp"

#include <fmt/ranges.h>

#include <byname/codec/protobuf/wire_shape.hpp>
#include <byname/codec/utf8.hpp>

#include "default_json.hpp"

namespace byname::pb {
namespace {

/// A member's zero goes without saying, and a message's members speak for themselves.
bool default_is_notable(const Field& field, const void* initial) {
  if (field.default_value != nullptr) return true;
  const Kind kind = field.type.kind();
  const bool is_plain = kind != Kind::converted && field_type_of(field.type) != FieldType::message;
  return initial != nullptr && (is_plain || kind == Kind::duration) &&
         !is_zero(field.type, initial);
}

}  // namespace

std::string field_comment(const Field& field, const void* initial) {
  std::vector<std::string> lines;
  if (!field.doc.empty()) lines.push_back(field.doc);
  if (field.required) lines.emplace_back("Required.");
  if (default_is_notable(field, initial)) {
    const std::string json = detail::default_json(field.wire_type, initial);
    if (!json.empty()) lines.push_back("Default: " + json);
  }
  const Type type = field.wire_type.wire();
  if (const Type held = type.element() ? type.element().wire() : type;
      held.data().object_class != nullptr) {
    lines.push_back("Refers to a " + held.name() + '.');
  }
  if (type.data().callback != nullptr) {
    lines.push_back("A " + type.name() + ", which only byname.v1.Dispatcher.Pipe can give.");
  }
  if (type.length() > 0) lines.push_back(fmt::format("Length: {}", type.length()));
  if (type.kind() == Kind::json) lines.emplace_back("JSON text.");
  if (type.data().is_flags) {
    std::vector<std::string> bits;
    for (const Enumerator& flag : type.enumerators()) {
      bits.push_back(fmt::format("{} = {}", flag.name, static_cast<std::uint64_t>(flag.value)));
    }
    lines.push_back(fmt::format("Flags: {}", fmt::join(bits, ", ")));
  }
  return fmt::to_string(fmt::join(lines, "\n"));
}

std::string array_data_comment(Type array) {
  if (array.element().kind() == Kind::tuple) {
    return "Row by row, each number as its real part and then its imaginary part.";
  }
  if (array_data_type(array) != FieldType::bytes) return "Row by row.";
  return fmt::format("Row by row, each as a little-endian {}.", array.element().name());
}

std::string as_comment(std::string_view text) {
  const bool is_valid = detail::is_utf8(text);
  std::string comment;
  for (const char c : text.substr(0, text.find_last_not_of("\r\n") + 1)) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >= 0x80 && !is_valid) {
      comment += '?';
    } else if (c != '\r') {
      comment += byte < ' ' && c != '\n' ? ' ' : c;
    }
  }
  return comment + '\n';
}

}  // namespace byname::pb
