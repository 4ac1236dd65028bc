#include <algorithm>
#include <byname/codec/names/keywords.hpp>
#include <byname/codec/names/member_names.hpp>
#include <byname/codec/names/scope.hpp>
#include <byname/codec/protobuf/wire_shape.hpp>
#include <byname/reflection/names.hpp>
#include <unordered_set>

namespace byname::pb {
namespace {

/// What protoc and its generators declare for a member. No two members may share any of them.
using Symbols = std::vector<std::string>;

/// In the class that C++ generates for every message.
constexpr std::string_view cpp_members =
    "ByteSizeLong ClassData Clear CopyFrom CreateMaybeMessage FullMessageName GetCachedSize "
    "GetClassData GetDescriptor GetMetadata GetOwningArena GetReflection Impl_ InternalSwap "
    "IsInitialized MergeFrom New Swap UnsafeArenaSwap default_instance descriptor "
    "internal_default_instance kIndexInFileMessages";
/// Keywords and types of C++ that protoc leaves as they are in a member's name.
constexpr std::string_view cpp_unescaped =
    "char8_t char16_t char32_t co_await co_return co_yield concept consteval constinit int32_t "
    "int64_t requires size_t typeof uint8_t uint32_t uint64_t";
constexpr std::string_view java_getters =
    "getAllFields getDefaultInstance getDefaultInstanceForType getDescriptor getDescriptorForType "
    "getInitializationErrorString getParentForChildren getParserForType getUnknownFields";
/// What protoc's grammar, C++ and Java each use within an enum.
constexpr std::string_view used_in_enums =
    "option reserved IsValid Name Parse UNRECOGNIZED VALUES com internalValueMap java value";
/// What C++ and Java each use within a message, and its own name would hide.
constexpr std::string_view used_in_messages =
    "object other std swap NullPointerException SuppressWarnings UnusedPrivateParameter com java";

std::string lowered(std::string name) {
  std::ranges::transform(name, name.begin(), &detail::lower);
  return name;
}

/// Protoc takes names that differ only in case and underscores for the same.
std::string protoc_symbol(std::string_view name) { return '~' + detail::folded(name); }

/// None if the name cannot be a field's.
Symbols field_symbols(const std::string& name, const Field& field, bool has_presence) {
  const std::string cpp = lowered(name);
  const std::string java = "get" + pascal_case(name);
  if (is_one_of(cpp, cpp_members) || is_one_of(cpp, cpp_unescaped) || is_c_macro(cpp) ||
      is_one_of(java, java_getters)) {
    return {};
  }
  Symbols symbols{protoc_symbol(name), name, cpp, "clear_" + cpp, java};
  const auto add = [&](const Symbols& more) {
    symbols.insert(symbols.end(), more.begin(), more.end());
  };
  const Type type = field.wire_type.wire();
  const bool is_repeated = type.kind() == Kind::list || type.kind() == Kind::map;
  const FieldType held =
      field_type_of(needs_wrapper(type) && type.kind() != Kind::map ? type.element() : type);
  const bool is_object =
      held == FieldType::message || held == FieldType::string || held == FieldType::bytes;
  if (is_repeated) add({cpp + "_size", "mutable_" + cpp});
  if (!is_repeated && has_presence) add({"has_" + cpp});
  if (!is_repeated && is_object) add({"mutable_" + cpp, "release_" + cpp});
  if (type.kind() == Kind::map) {
    add({java + "Map", pascal_case(name) + "Entry"});
  } else if (is_repeated) {
    if (is_object) add({"add_" + cpp});
    if (held == FieldType::enumeration) add({java + "ValueList"});
    if (held == FieldType::message) add({java + "BuilderList", java + "FieldBuilder"});
  } else {
    if (held == FieldType::string) add({java + "Bytes"});
    if (held == FieldType::enumeration) add({java + "Value"});
    if (held == FieldType::message)
      add({java + "Builder", java + "OrBuilder", java + "FieldBuilder"});
  }
  return symbols;
}

/// None if the name cannot be an enumerator's.
Symbols enumerator_symbols(const std::string& name) {
  if (is_one_of(name, used_in_enums) || is_one_of(name, cpp_members) ||
      is_one_of(name, cpp_unescaped) || is_c_macro(name) || is_keyword(Language::java, name)) {
    return {};
  }
  return {protoc_symbol(name), name, name + "_VALUE"};
}

/// Those that can keep their names come first, so that no changed name takes another's own.
std::vector<std::string> distinct_names(
    std::vector<std::string> names,
    FunctionRef<Symbols(std::size_t, const std::string&)> symbols_of) {
  std::unordered_set<std::string> taken;
  const auto claim = [&](std::size_t index, const std::string& name) {
    const Symbols symbols = symbols_of(index, name);
    const auto is_taken = [&](const std::string& symbol) { return taken.contains(symbol); };
    if (symbols.empty() || std::ranges::any_of(symbols, is_taken)) return false;
    taken.insert(symbols.begin(), symbols.end());
    return true;
  };
  std::vector<std::size_t> refused;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!claim(i, names[i])) refused.push_back(i);
  }
  for (const std::size_t i : refused) {
    const std::string stem = names[i] + '_';
    names[i] = stem;
    for (int n = 2; !claim(i, names[i]); ++n) names[i] = stem + std::to_string(n);
  }
  return names;
}

std::vector<std::string> field_names(Type type) {
  const std::span<const Field> fields = type.fields();
  std::vector<std::string> names;
  for (const Field& field : fields) {
    // Generators drop underscores, which leaves no name of `_` or `_1`.
    names.push_back(is_identifier(pascal_case(field.name)) ? field.name : "field" + field.name);
  }
  const detail::InitialValues initial(type);
  return distinct_names(std::move(names), [&](std::size_t i, const std::string& name) {
    return field_symbols(name, fields[i], !omits_zero(fields[i], initial.of(fields[i])));
  });
}

std::vector<std::string> enumerator_names(Type type) {
  std::vector<std::string> names;
  for (const Enumerator& value : type.enumerators()) names.push_back(value.name);
  if (std::ranges::count(type.enumerators(), 0, &Enumerator::value) == 0) {
    names.emplace_back("UNSPECIFIED");
  }
  return distinct_names(std::move(names), [](std::size_t /*index*/, const std::string& name) {
    return enumerator_symbols(name);
  });
}

}  // namespace

std::vector<std::string> member_names(Type type) {
  return type.kind() == Kind::enumeration ? enumerator_names(type) : field_names(type);
}

bool suits_message(std::string_view name, Type type) {
  const bool is_enum = type.kind() == Kind::enumeration;
  // In C++ no member can have its class's name, and in Java no nested class.
  const auto is_own_name = [&](const std::string& member) {
    return (is_enum ? member : lowered(member)) == name;
  };
  return !is_keyword(Language::cpp, name) && !is_keyword(Language::java, name) &&
         !is_keyword(Language::python, name) && !is_one_of(name, cpp_members) &&
         !is_one_of(name, used_in_messages) && pascal_case(name) != "Builder" &&
         !(is_enum && name == "Enum") && std::ranges::none_of(member_names(type), is_own_name);
}

}  // namespace byname::pb
