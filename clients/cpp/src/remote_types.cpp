#include <algorithm>
#include <byname/client/detail/remote_types.hpp>
#include <byname/codec/codec.hpp>
#include <byname/reflection/array_access.hpp>
#include <byname/reflection/names.hpp>

namespace byname::v1 {
namespace {

/// Whether every chain of containers from here ends, at a struct or a scalar.
bool ends(const MethodInfo& method, std::uint32_t index, int depth, std::vector<bool>& ended) {
  if (ended[index] || method.types[index].kind == "struct") return true;
  if (depth > max_nesting) return false;
  ended[index] = std::ranges::all_of(parts_of(method.types[index]), [&](std::uint32_t part) {
    return ends(method, part, depth + 1, ended);
  });
  return ended[index];
}

}  // namespace

std::vector<std::uint32_t> parts_of(const TypeInfo& type) {
  std::vector<std::uint32_t> parts;
  const bool has_key = type.kind == "map" || type.kind == "callback";
  if (has_key) parts.push_back(type.key);
  if (has_key || type.kind == "list" || type.kind == "optional" || type.kind == "array") {
    parts.push_back(type.element);
  }
  for (const FieldInfo& field : type.fields) parts.push_back(field.type);
  return parts;
}

Type number_type(std::string_view kind) {
  for (const Type type :
       {type_of<std::int8_t>(), type_of<std::int16_t>(), type_of<std::int32_t>(),
        type_of<std::int64_t>(), type_of<std::uint8_t>(), type_of<std::uint16_t>(),
        type_of<std::uint32_t>(), type_of<std::uint64_t>(), type_of<float>(), type_of<double>()}) {
    if (kind_name(type.kind()) == kind) return type;
  }
  return {};
}

bool holds_all(Kind wide, Kind narrow) {
  if (!is_integer(wide) || !is_integer(narrow)) return false;
  if (is_signed(wide) == is_signed(narrow)) return wide >= narrow;
  return is_signed(wide) &&
         number_type(kind_name(wide)).size() > number_type(kind_name(narrow)).size();
}

bool allows_every_shape(std::span<const std::int64_t> wide, std::span<const std::int64_t> narrow) {
  return wide.empty() || std::ranges::equal(wide, narrow, [](std::int64_t a, std::int64_t b) {
           return a == any_length || a == b;
         });
}

const FieldInfo* find_field(const TypeInfo& type, std::string_view name) {
  const auto found = std::ranges::find_if(type.fields, [name](const FieldInfo& field) {
    return field.name == name || std::ranges::count(field.former_names, name) > 0;
  });
  return found == type.fields.end() ? nullptr : &*found;
}

std::string suggest_field(const TypeInfo& type, std::string_view name) {
  std::vector<std::string_view> names;
  for (const FieldInfo& field : type.fields) names.push_back(field.name);
  return suggestion(name, names);
}

Status check_types(const MethodInfo& method) {
  const auto exists = [&](std::uint32_t index) { return index < method.types.size(); };
  bool sound = exists(method.request_type) && exists(method.reply_type);
  for (const TypeInfo& type : method.types) {
    sound = sound && std::ranges::all_of(parts_of(type), exists);
  }
  std::vector<bool> ended(method.types.size());
  for (std::uint32_t i = 0; sound && i < ended.size(); ++i) sound = ends(method, i, 0, ended);
  if (sound) return {};
  return {Code::internal, "the description of " + quoted(method.name) + " has malformed types"};
}

}  // namespace byname::v1
