#include "schemas.hpp"

#include <algorithm>
#include <byname/codec/json/character.hpp>
#include <byname/codec/json/shapes.hpp>
#include <byname/reflection/detail/initial_values.hpp>

#include "default_json.hpp"

namespace byname::json {
namespace {

ObjectText any_of(const ObjectText& first, const ObjectText& second) {
  return ObjectText().add("anyOf", array_text({first.text(), second.text()}));
}

/// Draft 7 ignores whatever stands beside a "$ref", but not what stands beside this.
ObjectText wrapped(const ObjectText& schema) {
  return ObjectText().add("allOf", array_text({schema.text()}));
}

ObjectText integer_schema(Type type) {
  const bool has_sign = is_signed(type.kind());
  const std::uint64_t largest = ~std::uint64_t{0} >> (64 - 8 * type.size() + (has_sign ? 1 : 0));
  return typed("integer")
      .add("minimum", has_sign ? fmt::format("-{}", largest + 1) : "0")
      .add("maximum", std::to_string(largest));
}

/// `shop::Box<int>` becomes `shop.Box_int_`: a component's name has few characters to draw on.
std::string component_name(Type type) {
  if (!type.data().wire_name.empty()) return type.data().wire_name;
  std::string name;
  for (const char c : type.name()) {
    if (c == ':' && name.ends_with('.')) continue;
    name += c == ':' || c == '.' ? '.' : std::isalnum(static_cast<unsigned char>(c)) != 0 ? c : '_';
  }
  return name;
}

/// Each way that a type can hold itself passes through one of these.
bool is_component(Type type) {
  if (type.kind() == Kind::converted) return type.data().ownership == Ownership::none;
  if (type.kind() == Kind::array) return type.data().shape.empty();
  return type.kind() == Kind::enumeration ||
         (type.kind() == Kind::structure && !type.data().is_overlay);
}

}  // namespace

bool is_callback(const Field& field) { return field.type.wire().data().callback != nullptr; }

bool can_be_called(const Signature& signature) {
  const auto needs_callback = [](const Field& field) {
    return field.required && is_callback(field);
  };
  return !signature.client_streams &&
         std::ranges::none_of(signature.request.fields(), needs_callback);
}

ObjectText typed(std::string_view json_type) { return ObjectText().add_string("type", json_type); }

ObjectText with_length(ObjectText array, std::size_t length) {
  return array.add("minItems", std::to_string(length)).add("maxItems", std::to_string(length));
}

ObjectText closed_object(const ObjectText& properties) {
  return typed("object").add("properties", properties.text()).add("additionalProperties", "false");
}

ObjectText enumeration_schema(Type type) {
  std::vector<std::string> names;
  std::string doc = type.data().doc;
  for (const Enumerator& value : type.enumerators()) {
    names.push_back(string_text(value.name));
    if (value.doc.empty()) continue;
    doc += fmt::format("{}- {}: {}", doc.empty() ? "" : "\n", value.name, value.doc);
  }
  ObjectText name = typed("string").add("enum", array_text(names));
  return (type.data().is_flags ? array_schema(name) : name).add_string("description", doc);
}

ObjectText array_schema(const ObjectText& items) {
  return typed("array").add("items", items.text());
}

ObjectText Schemas::of(Type type) {
  if (is_component(type)) return reference(type);
  if (type.kind() == Kind::converted) return of(type.element());
  if (type.data().object_class != nullptr) {
    return typed("string")
        .add_string("title", "A reference to a " + type.name())
        .add_string("x-object", type.name());
  }
  if (is_character(type)) return typed("string").add_string("pattern", R"(^[\x00-\xff]$)");
  switch (type.kind()) {
    case Kind::none: return typed("null");
    case Kind::boolean: return typed("boolean");
    case Kind::float32:
    case Kind::float64:
      return any_of(typed("number"), ObjectText().add("enum", R"(["NaN","Infinity","-Infinity"])"));
    case Kind::string: return typed("string");
    case Kind::bytes: return typed("string").add_string("contentEncoding", "base64");
    case Kind::structure: return structure(type);
    case Kind::tuple: {
      std::vector<Type> parts;
      for (const Field& part : type.fields()) parts.push_back(part.wire_type);
      return tuple(parts);
    }
    case Kind::list: {
      const ObjectText list = array_schema(of(type.element()));
      return type.length() > 0 ? with_length(list, type.length()) : list;
    }
    case Kind::array: return array(type);
    case Kind::json: return {};
    case Kind::map: return map(type);
    case Kind::optional:
      return any_of(wraps_value(type) ? tuple({type.element()}) : of(type.element()),
                    typed("null"));
    case Kind::variant: return variant(type);
    case Kind::timestamp: return typed("string").add_string("format", "date-time");
    case Kind::duration: return typed("string").add_string("pattern", R"(^-?\d+(\.\d+)?s$)");
    default: return integer_schema(type);
  }
}

ObjectText Schemas::of(const Field& field, const void* initial) {
  ObjectText schema = of(field.wire_type);
  const std::string shown = detail::default_json(field.wire_type, initial);
  if (is_component(field.wire_type) && (!shown.empty() || !field.doc.empty())) {
    schema = wrapped(schema);
  }
  return schema.add_string("description", field.doc).add("default", shown);
}

ObjectText Schemas::reference(Type type) {
  const auto [entry, is_new] = names_.try_emplace(type.identity());
  std::string& name = entry->second;
  if (is_new) {
    name = component_name(type);
    for (int n = 2; !taken_.insert(name).second; ++n) {
      name = fmt::format("{}_{}", component_name(type), n);
    }
    ObjectText schema = type.kind() == Kind::converted   ? wrapped(of(type.element()))
                        : type.kind() == Kind::array     ? array(type)
                        : type.kind() == Kind::structure ? structure(type)
                                                         : enumeration_schema(type);
    definitions_.add(name, schema.add_string("title", type.name()).text());
  }
  return ObjectText().add_string("$ref", "#/components/schemas/" + name);
}

std::optional<ObjectText> Schemas::member(Type /*owner*/, const Field& field, const void* initial) {
  return of(field, initial);
}

ObjectText Schemas::structure(Type type) {
  const detail::InitialValues initial(type);
  ObjectText properties;
  std::vector<std::string> required;
  for (const Field& field : type.fields()) {
    const std::optional<ObjectText> schema = member(type, field, initial.shown(field));
    if (!schema) continue;
    properties.add(field.name, schema->text());
    if (field.required) required.push_back(string_text(field.name));
  }
  return closed_object(properties)
      .add("required", required.empty() ? "" : array_text(required))
      .add_string("description", type.data().doc);
}

ObjectText Schemas::array(Type type) {
  ObjectText schema = of(type.element());
  const std::vector<std::int64_t>& shape = type.data().shape;
  if (shape.empty()) return any_of(schema, array_schema(of(type)));
  for (auto length = shape.rbegin(); length != shape.rend(); ++length) {
    schema = *length < 0 ? array_schema(schema) : with_length(array_schema(schema), *length);
  }
  return schema;
}

ObjectText Schemas::map(Type type) {
  if (!has_text_keys(type)) return array_schema(tuple({type.key(), type.element()}));
  ObjectText schema = typed("object").add("additionalProperties", of(type.element()).text());
  const Kind key = type.key().wire().kind();
  if (key == Kind::string) return schema;
  const ObjectText names =
      key == Kind::enumeration || is_character(type.key().wire())
          ? of(type.key())
          : ObjectText().add_string("pattern",
                                    key == Kind::boolean ? "^(true|false)$" : R"(^-?\d+$)");
  return schema.add("propertyNames", names.text());
}

ObjectText Schemas::variant(Type type) {
  std::vector<std::string> choices;
  for (const Field& choice : type.fields()) {
    choices.push_back(closed_object(ObjectText().add(choice.name, of(choice.wire_type).text()))
                          .add("required", array_text({string_text(choice.name)}))
                          .text());
  }
  return ObjectText().add("oneOf", array_text(choices));
}

ObjectText Schemas::tuple(const std::vector<Type>& parts) {
  std::vector<std::string> items;
  for (const Type part : parts) items.push_back(of(part).text());
  return with_length(typed("array").add("items", items.empty() ? "" : array_text(items)),
                     parts.size());
}

}  // namespace byname::json
