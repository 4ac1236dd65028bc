#include <algorithm>
#include <byname/client/detail/remote_types.hpp>
#include <byname/codec/codec.hpp>
#include <byname/reflection/array_access.hpp>
#include <byname/reflection/names.hpp>

namespace byname::v1 {
namespace {

constexpr std::size_t most_parts = 100'000;

/// A type's measures when it is written out in full, as far as its structs and scalars.
struct Expansion {
  int nesting = 0;
  /// 0 until it has been measured.
  std::size_t parts = 0;
};

/// Whether that is of a bounded depth and size, which a container within itself is not.
bool is_bounded(const MethodInfo& method, std::uint32_t index, int depth,
                std::vector<Expansion>& measured) {
  if (measured[index].parts != 0) return true;
  if (depth > max_nesting) return false;
  Expansion whole{0, 1};
  if (method.types[index].kind != "struct") {
    for (const std::uint32_t part : parts_of(method.types[index])) {
      if (!is_bounded(method, part, depth + 1, measured)) return false;
      whole.nesting = std::max(whole.nesting, measured[part].nesting + 1);
      whole.parts += measured[part].parts;
    }
  }
  measured[index] = whole;
  return whole.nesting <= max_nesting && whole.parts <= most_parts;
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
  std::vector<Expansion> measured(method.types.size());
  for (std::uint32_t i = 0; sound && i < measured.size(); ++i) {
    sound = is_bounded(method, i, 0, measured);
  }
  if (sound) return {};
  return {Code::internal, "the description of " + quoted(method.name) + " has malformed types"};
}

}  // namespace byname::v1
