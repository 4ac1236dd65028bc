#include "inline_schemas.hpp"

#include <byname/codec/json/shapes.hpp>

#include "default_json.hpp"

namespace byname::json {
namespace {

/// Types that hold each other twice would double a schema at each level. So past this many parts,
/// a type is not spelled again.
constexpr std::size_t most_parts_with_repeats = 500;

constexpr std::string_view every_json_type =
    R"(["object","array","string","number","boolean","null"])";

/// One value of `type` that allows what any of several do, given their texts joined.
std::string joined_types(std::string_view texts) {
  std::vector<std::string> names;
  for (const char* name : {"object", "array", "string", "number", "integer", "boolean", "null"}) {
    if (texts.find(name) != std::string_view::npos) names.push_back(string_text(name));
  }
  return names.size() == 1 ? names.front() : array_text(names);
}

ObjectText or_null(ObjectText schema) {
  if (std::string_view names = schema.get("enum"); !names.empty()) {
    names.remove_suffix(1);
    schema.add("enum", fmt::format("{},null]", names));
  }
  return schema.add("type", joined_types(fmt::format("{}null", schema.get("type"))));
}

/// Puts `doc` before what the schema's type has to say.
ObjectText with_doc(ObjectText schema, std::string_view doc) {
  const std::string_view own = schema.get("description");
  if (doc.empty() || own.empty()) return schema.add_string("description", doc);
  std::string first = string_text(doc);
  first.pop_back();
  return schema.add("description", fmt::format("{}\\n{}", first, own.substr(1)));
}

}  // namespace

ObjectText InlineSchemas::of(Type type) {
  ++count_;
  if (const Type wire = type.wire(); wire.data().object_class != nullptr) {
    return typed("string").add_string(
        "description",
        fmt::format("A reference to a {0}, which the tools of {0} take as self. "
                    "It comes from a tool's result, and expires if it is left unused.",
                    wire.name()));
  }
  switch (type.kind()) {
    case Kind::int64:
    case Kind::uint64: return long_integer(type);
    case Kind::float32:
    case Kind::float64:
      if (read_) return typed("number");
      return ObjectText()
          .add("type", R"(["number","string"])")
          .add_string("pattern", "^(NaN|-?Infinity)$");
    // Models do not heed `contentEncoding` or `pattern` as they do words.
    case Kind::bytes: return Schemas::of(type).add_string("description", "Bytes, in base64.");
    case Kind::duration: return Schemas::of(type).add_string("description", "Such as 1.5s.");
    case Kind::enumeration: return enumeration_schema(type);
    case Kind::structure:
    case Kind::converted: return reference(type);
    case Kind::optional:
      return or_null(wraps_value(type) ? tuple({type.element()}) : of(type.element()));
    case Kind::array: return type.data().shape.empty() ? any_rank(type) : Schemas::of(type);
    case Kind::json:
      return ObjectText().add("type", every_json_type).add_string("description", "Any JSON value.");
    case Kind::variant: return one_choice(type);
    default: return Schemas::of(type);
  }
}

/// With no limits, which JavaScript would round.
ObjectText InlineSchemas::long_integer(Type type) const {
  const bool has_sign = is_signed(type.kind());
  if (!int64_as_strings_) return typed("integer").add("minimum", has_sign ? "" : "0");
  return typed("string").add_string("pattern", has_sign ? R"(^-?\d+$)" : R"(^\d+$)");
}

ObjectText InlineSchemas::any_rank(Type array) {
  const std::string either = joined_types(fmt::format("{}array", of(array.element()).get("type")));
  // A lone element, which has no dimensions, is not worth a second type in a parameter.
  return array_schema(ObjectText().add("type", either))
      .add("type", read_ ? "" : either)
      .add_string("description", fmt::format("Nested arrays of {}, one level for each dimension.",
                                             array.element().name()));
}

ObjectText InlineSchemas::reference(Type type) {
  const TypeData* identity = type.identity();
  const bool is_struct = type.wire().kind() == Kind::structure;
  const bool is_repeat = !spelled_.insert(identity).second;
  if (open_.contains(identity) || (is_struct && is_repeat && count_ > most_parts_with_repeats)) {
    return ObjectText()
        .add("type", is_struct ? R"("object")" : every_json_type)
        .add_string("description", fmt::format("Another {}, as above.", type.name()));
  }
  open_.insert(identity);
  ObjectText schema = type.kind() == Kind::converted ? of(type.element()) : structure(type);
  open_.erase(identity);
  return type.data().is_overlay ? schema : schema.add_string("title", type.name());
}

std::optional<ObjectText> InlineSchemas::member(Type owner, const Field& field,
                                                const void* initial) {
  if (is_callback(field)) return std::nullopt;
  const Type type = field.wire_type;
  const Int64As int64 = int64_as_strings_ ? Int64As::string : Int64As::number;
  const std::string shown = read_ ? detail::default_json(type, initial, int64) : "";
  // Some clients take only one `type`, and leaving such a parameter out says the same as null.
  const bool needs_no_null = read_ && owner.data().is_overlay && !field.required &&
                             type.kind() == Kind::optional && !wraps_value(type) &&
                             field.omission_bit == 0 && (shown.empty() || shown == "null");
  if (needs_no_null) return with_doc(of(type.element()), field.doc);
  return with_doc(of(type), field.doc).add("default", shown);
}

ObjectText InlineSchemas::one_choice(Type variant) {
  ObjectText choices;
  for (const Field& choice : variant.fields())
    choices.add(choice.name, of(choice.wire_type).text());
  return closed_object(choices)
      .add("minProperties", "1")
      .add("maxProperties", "1")
      .add_string("description", "Exactly one of these members.");
}

ObjectText InlineSchemas::tuple(const std::vector<Type>& parts) {
  if (parts.empty()) return with_length(array_schema(typed("null")), 0);
  std::vector<std::string> items;
  std::string types;
  for (const Type part : parts) {
    const ObjectText schema = of(part);
    items.push_back(schema.text());
    types += schema.get("type");
  }
  // Clients want `items` in every array, and draft 7 applies it to every part.
  return with_length(array_schema(ObjectText().add("type", joined_types(types))), parts.size())
      .add("prefixItems", array_text(items));
}

}  // namespace byname::json
