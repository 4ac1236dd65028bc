#include "typescript_types.hpp"

#include <fmt/ranges.h>

#include <byname/client/detail/remote_types.hpp>
#include <ranges>

#include "typescript_text.hpp"

namespace byname::cli::typescript {
namespace {

/// The client's own names, and those of JavaScript that it uses.
constexpr std::string_view taken_names =
    "AbortController AbortSignal AdoptObject Array AskObjects AsyncDisposable AsyncGenerator "
    "BigInt BynameError CallOptions Client ClientCore ClientOptions Date DurationText Error "
    "ErrorDetail Headers HttpExchange Iterable JsonValue LeaseKeeper Map MethodEntry NdArray "
    "NdArrayInput ObjectHold Partial Pick Promise Readonly ReadonlyMap Record RemoteObject "
    "RequestInit Response ReturnType ServerSchema StatusCode Uint8Array WeakRef WirePath WireShape";

constexpr std::string_view plain_shape = "PLAIN";

bool is_bigint(TypeAt type) { return type->kind.ends_with("int64"); }

/// A map is a `record` in both JavaScript and JSON, a `Map` that is an object in JSON, or a `Map`
/// that is `pairs` in JSON.
std::string_view map_form(TypeAt map) {
  const std::string& key = map.key()->kind;
  if (key == "string" || key == "enum" || is_char(map.key())) return "record";
  const bool is_integer = key.starts_with("int") || key.starts_with("uint");
  return is_integer || key == "bool" || key == "object" ? "map" : "pairs";
}

std::string list_of(const std::string& element, Side side) {
  const bool is_compound = element.find(' ') != std::string::npos;
  return fmt::format("{}{}[]", side == Side::argument ? "readonly " : "",
                     is_compound ? '(' + element + ')' : element);
}

std::string tuple_of(const std::vector<std::string>& parts, Side side) {
  return fmt::format("{}[{}]", side == Side::argument ? "readonly " : "", fmt::join(parts, ", "));
}

std::string spell_scalar(TypeAt type, Side side) {
  const std::string& kind = type->kind;
  if (kind == "void") return "null";
  if (kind == "bool") return "boolean";
  if (kind == "string" || is_char(type)) return "string";
  if (kind == "bytes") return "Uint8Array";
  if (kind == "timestamp") return side == Side::argument ? "string | Date" : "string";
  if (kind == "duration") return "DurationText";
  if (is_bigint(type)) return side == Side::argument ? "bigint | number" : "bigint";
  return v1::number_type(kind) ? "number" : "JsonValue";
}

std::string joined_values(const std::map<std::string, std::string>& declarations,
                          std::string_view separator) {
  std::string text;
  for (const auto& [name, declaration] : declarations) {
    text.append(declaration).append(separator);
  }
  return text;
}

}  // namespace

TypeWriter::TypeWriter() {
  for (const auto name : std::views::split(taken_names, ' ')) {
    scope_.reserve(std::string_view(name.begin(), name.end()));
  }
}

std::string TypeWriter::spell(TypeAt type, Side side) {
  const std::string& kind = type->kind;
  if (kind == "struct") return spell_struct(type, side);
  if (kind == "enum") return spell_enum(type);
  if (kind == "flags") return list_of(spell_enum(type), side);
  if (kind == "list") return list_of(spell(type.element(), side), side);
  if (kind == "map") return spell_map(type, side);
  if (kind == "array") return spell_array(type, side);
  if (kind == "object") return class_name(type->name);
  if (kind == "optional") {
    const std::string held = spell(type.element(), side);
    return (holds_null(type.element()) ? tuple_of({held}, side) : held) + " | null";
  }
  if (kind != "tuple" && kind != "variant") return spell_scalar(type, side);
  std::vector<std::string> parts;
  for (const v1::FieldInfo& field : type->fields) {
    const std::string part = spell(type.at(field.type), side);
    parts.push_back(kind == "tuple" ? part
                                    : fmt::format("{{ {}: {} }}", member_key(field.name), part));
  }
  if (kind == "tuple") return tuple_of(parts, side);
  return parts.empty() ? "never" : fmt::to_string(fmt::join(parts, " | "));
}

std::string TypeWriter::member(TypeAt owner, const v1::FieldInfo& field, Side side) {
  const bool may_be_absent = side == Side::argument && !field.required;
  std::string doc = field.doc;
  // A struct's members show their own.
  if (may_be_absent && !field.default_json.empty() && owner.at(field.type)->kind != "struct") {
    doc += fmt::format("{}@defaultValue {}", doc.empty() ? "" : "\n", field.default_json);
  }
  return fmt::format("{}{}{}: {}{};\n", doc_comment(doc), member_key(field.name),
                     may_be_absent ? "?" : "", spell(owner.at(field.type), side),
                     may_be_absent ? " | undefined" : "");
}

std::string TypeWriter::spell_struct(TypeAt type, Side side) {
  std::string name = name_of(type);
  if (side == Side::argument) {
    const auto [input, is_new] = input_names_.try_emplace(name);
    if (is_new) input->second = scope_.claim(name + "Input");
    name = input->second;
  }
  if (const auto [declared, is_new] = types_.try_emplace(name); is_new) {
    std::string members;
    for (const v1::FieldInfo& field : type->fields) members += member(type, field, side);
    declared->second =
        fmt::format("{}export interface {} {}\n", doc_comment(type->doc), name, braced(members));
  }
  return name;
}

std::string TypeWriter::spell_enum(TypeAt type) {
  const std::string& name = name_of(type);
  if (const auto [declared, is_new] = types_.try_emplace(name); is_new) {
    std::string doc = type->doc;
    std::vector<std::string> values;
    for (const v1::EnumeratorInfo& value : type->enumerators) {
      values.push_back(literal(value.name));
      if (value.doc.empty()) continue;
      doc += fmt::format("{}- `{}`: {}", doc.empty() ? "" : "\n", value.name, value.doc);
    }
    if (values.empty()) values.emplace_back("never");
    declared->second =
        fmt::format("{}export type {} = {};\n", doc_comment(doc), name, fmt::join(values, " | "));
  }
  return name;
}

std::string TypeWriter::spell_map(TypeAt type, Side side) {
  const std::string key = spell(type.key(), side);
  const std::string held = spell(type.element(), side);
  if (map_form(type) != "record") {
    return fmt::format("{}<{}, {}>", side == Side::argument ? "ReadonlyMap" : "Map", key, held);
  }
  const std::string record = fmt::format("Record<{}, {}>", key, held);
  return type.key()->kind == "enum" ? fmt::format("Partial<{}>", record) : record;
}

std::string TypeWriter::spell_array(TypeAt type, Side side) {
  std::string text = spell(type.element(), side);
  const bool is_argument = side == Side::argument;
  if (type->shape.empty()) return fmt::format("NdArray{}<{}>", is_argument ? "Input" : "", text);
  for (std::size_t axis = 0; axis < type->shape.size(); ++axis) {
    text = is_argument ? fmt::format("Iterable<{}>", text) : list_of(text, side);
  }
  return text;
}

std::string TypeWriter::shape(TypeAt type) {
  const std::string& kind = type->kind;
  if (is_bigint(type)) return "{ is: 'bigint' }";
  if (kind == "float" || kind == "double") return "{ is: 'float' }";
  if (kind == "bytes") return "{ is: 'bytes' }";
  if (kind == "object") return fmt::format("{{ is: 'object', name: {} }}", literal(type->name));
  if (kind == "variant") return fields_shape(type);
  if (kind == "struct") {
    const std::string name = "shapeOf" + name_of(type);
    if (const auto [declared, is_new] = shapes_.try_emplace(name); is_new) {
      declared->second = fmt::format("const {}: WireShape = {};\n", name, fields_shape(type));
    }
    return name;
  }
  if (kind == "optional" && !holds_null(type.element())) return shape(type.element());
  if (kind == "optional" || kind == "list") {
    const std::string element = shape(type.element());
    return element == plain_shape ? element : fmt::format("{{ is: 'list', of: {} }}", element);
  }
  if (kind == "array") {
    // A complex number is one more array, of floats.
    const TypeAt element = type.element();
    const TypeAt number = element->fields.empty() ? element : type.at(element->fields[0].type);
    return fmt::format("{{ is: 'nested', of: {} }}", shape(number));
  }
  if (kind == "map") {
    const std::string_view form = map_form(type);
    const std::string key = form == "record" ? "" : fmt::format("key: {}, ", shape(type.key()));
    return fmt::format("{{ is: '{}', {}of: {} }}", form, key, shape(type.element()));
  }
  if (kind != "tuple") return std::string(plain_shape);
  std::vector<std::string> parts;
  for (const v1::FieldInfo& field : type->fields) parts.push_back(shape(type.at(field.type)));
  return fmt::format("{{ is: 'tuple', parts: [{}] }}", fmt::join(parts, ", "));
}

std::string TypeWriter::fields_shape(TypeAt type) {
  std::vector<std::string> fields;
  for (const v1::FieldInfo& field : type->fields) {
    const std::string part = shape(type.at(field.type));
    if (part != plain_shape) fields.push_back(fmt::format("[{}, {}]", literal(field.name), part));
  }
  if (fields.empty()) return std::string(plain_shape);
  return fmt::format("{{ is: 'fields', fields: () => [{}] }}", fmt::join(fields, ", "));
}

const std::string& TypeWriter::class_name(const std::string& service) {
  const auto [entry, is_new] = classes_.try_emplace(service);
  if (is_new) entry->second = scope_.claim(type_name(service));
  return entry->second;
}

const std::string& TypeWriter::name_of(TypeAt type) {
  const auto [entry, is_new] = names_.try_emplace(makeup_of(type));
  if (is_new) entry->second = scope_.claim(type_name(type->name));
  return entry->second;
}

std::string TypeWriter::type_declarations() const { return joined_values(types_, "\n"); }
std::string TypeWriter::shape_declarations() const { return joined_values(shapes_, ""); }

}  // namespace byname::cli::typescript
