#include "python_types.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <byname/client/detail/remote_types.hpp>
#include <byname/codec/names/keywords.hpp>

#include "python_text.hpp"

namespace byname::cli::python {
namespace {

/// Whether the type, or any that it holds, is of one of these kinds.
bool has_kind(TypeAt type, std::string_view kinds) {
  // Not by recursion: a chain of structs may be of any length.
  std::set<std::uint32_t> seen{type.index};
  std::vector<std::uint32_t> waiting{type.index};
  while (!waiting.empty()) {
    const v1::TypeInfo& next = type.all[waiting.back()];
    waiting.pop_back();
    if (is_one_of(next.kind, kinds)) return true;
    for (const std::uint32_t part : v1::parts_of(next)) {
      if (seen.insert(part).second) waiting.push_back(part);
    }
  }
  return false;
}

std::string numpy_scalar(TypeAt element) {
  if (!element->fields.empty()) {
    return element.at(element->fields[0].type)->kind == "float" ? "complex64" : "complex128";
  }
  if (element->kind == "float") return "float32";
  if (element->kind == "double") return "float64";
  return v1::number_type(element->kind) ? element->kind : "bool_";
}

}  // namespace

TypeWriter::TypeWriter(const std::set<std::string>& member_names) {
  for (const std::string& name : member_names) scope_.reserve(name);
}

std::string TypeWriter::spell(TypeAt type, Side side, Flavour flavour) {
  const std::string& kind = type->kind;
  const bool is_argument = side == Side::argument;
  if (!is_argument) flavour = flavour.direct();
  if (kind == "struct") return spell_struct(type, side, flavour);
  if (kind == "enum" || kind == "flags") return spell_enum(type, side);
  if (kind == "map") return spell_map(type, side, flavour);
  if (kind == "variant") return spell_variant(type, side, flavour);
  if (kind == "array") return spell_array(type, side);
  if (kind == "callback") return spell_callback(type, flavour.direct());
  if (kind == "object") {
    const std::string& object = class_name(type->name, flavour.direct());
    return flavour.batch ? object + " | " + pending_name(type->name, flavour) : object;
  }
  if (kind == "list") {
    const std::string element = spell(type.element(), side, flavour);
    return fmt::format("{}[{}]", is_argument ? abc("Collection") : builtin("list"), element);
  }
  if (kind == "optional") {
    std::string held = spell(type.element(), side, flavour);
    if (holds_null(type.element())) held += " | " + imported("byname", "Some");
    return held + " | None";
  }
  if (kind != "tuple") return spell_scalar(type, side);
  std::vector<std::string> parts;
  bool is_complex = type->fields.size() == 2;
  for (const v1::FieldInfo& field : type->fields) {
    parts.push_back(spell(type.at(field.type), side, flavour));
    is_complex &= is_one_of(type.at(field.type)->kind, "float double");
  }
  if (parts.empty()) parts.emplace_back("()");
  const std::string tuple = fmt::format("{}[{}]", builtin("tuple"), fmt::join(parts, ", "));
  return is_argument && is_complex ? tuple + " | " + builtin("complex") : tuple;
}

std::string TypeWriter::spell_scalar(TypeAt type, Side side) {
  const std::string& kind = type->kind;
  if (kind == "void") return "None";
  if (kind == "bool") return builtin("bool");
  if (kind == "string" || is_char(type)) return builtin("str");
  if (kind == "float" || kind == "double") return builtin("float");
  if (kind == "timestamp") return imported("datetime", "datetime");
  if (kind == "duration") return imported("datetime", "timedelta");
  if (kind != "bytes") return v1::number_type(kind) ? builtin("int") : typing("Any");
  if (side == Side::result) return builtin("bytes");
  return fmt::format("{} | {} | {}", builtin("bytes"), builtin("bytearray"), builtin("memoryview"));
}

std::string TypeWriter::spell_enum(TypeAt type, Side side) {
  const bool is_flags = type->kind == "flags";
  const std::string& name = global(makeup_of(type), type_name(type->name));
  if (const auto [declared, is_new] = declarations_.try_emplace(name); is_new) {
    std::string lines = docstring(type->doc);
    const std::vector<std::string> names = part_names(type->enumerators);
    for (std::size_t i = 0; i < names.size(); ++i) {
      const v1::EnumeratorInfo& each = type->enumerators[i];
      lines += fmt::format("{} = {}\n{}", names[i],
                           is_flags ? std::to_string(static_cast<std::uint64_t>(each.value))
                                    : std::to_string(each.value),
                           docstring(each.doc));
    }
    declared->second =
        fmt::format("@{}({})\nclass {}({}):{}", stub("server_enum"), literal(type->name), name,
                    imported("enum", is_flags ? "IntFlag" : "IntEnum"), suite(lines));
  }
  if (side == Side::result || type->enumerators.empty()) return name;
  std::vector<std::string> words;
  for (const v1::EnumeratorInfo& each : type->enumerators) words.push_back(literal(each.name));
  const std::string one =
      fmt::format("{} | {}[{}]", name, typing("Literal"), fmt::join(words, ", "));
  return is_flags ? fmt::format("{} | {}[{}]", one, abc("Collection"), one) : one;
}

std::string TypeWriter::spell_map(TypeAt type, Side side, Flavour flavour) {
  const std::string value = spell(type.element(), side, flavour);
  const std::string key = spell(type.key(), side, flavour);
  const auto pairs = [&](const std::string& container) {
    return fmt::format("{}[{}[{}, {}]]", container, builtin("tuple"), key, value);
  };
  // Python cannot hash these.
  if (has_kind(type.key(), "struct list map array json")) {
    return pairs(side == Side::result ? builtin("list") : abc("Sequence"));
  }
  if (side == Side::result) return fmt::format("{}[{}, {}]", builtin("dict"), key, value);
  // A mapping's key is invariant, so one with several spellings cannot be checked.
  const bool is_exact = key == spell(type.key(), Side::result, flavour);
  return fmt::format("{}[{}, {}] | {}", abc("Mapping"), is_exact ? key : typing("Any"), value,
                     pairs(abc("Sequence")));
}

std::string TypeWriter::spell_variant(TypeAt type, Side side, Flavour flavour) {
  std::vector<std::string> forms;
  for (const v1::FieldInfo& field : type->fields) {
    const std::string value = spell(type.at(field.type), side, flavour);
    forms.push_back(side == Side::argument
                        ? value
                        : fmt::format("{}[{}[{}], {}]", stub("Alternative"), typing("Literal"),
                                      literal(field.name), value));
  }
  if (side == Side::argument || forms.empty()) {
    forms.push_back(imported("byname", "Variant"));
    forms.push_back(fmt::format("{0}[{1}, {1}]", stub("Alternative"), typing("Any")));
  }
  return fmt::to_string(fmt::join(forms, " | "));
}

std::string TypeWriter::spell_array(TypeAt type, Side side) {
  if (side == Side::argument) return imported("numpy.typing", "ArrayLike");
  const std::string& scalar = imported("numpy", numpy_scalar(type.element()));
  return fmt::format("{}[{}]", imported("numpy.typing", "NDArray"), scalar);
}

std::string TypeWriter::spell_callback(TypeAt type, Flavour flavour) {
  std::vector<std::string> arguments;
  for (const v1::FieldInfo& field : type.key()->fields) {
    arguments.push_back(spell(type.at(field.type), Side::result, flavour));
  }
  std::string result = builtin("object");
  if (type.element()->kind != "void") {
    result = spell(type.element(), Side::argument, flavour);
    if (flavour.async) result = fmt::format("{0} | {1}[{0}]", result, abc("Awaitable"));
  }
  return fmt::format("{}[[{}], {}]", abc("Callable"), fmt::join(arguments, ", "), result);
}

std::string TypeWriter::members(TypeAt type, Side side, Flavour flavour) {
  std::string lines = docstring(type->doc);
  const std::vector<std::string> names = part_names(type->fields);
  for (std::size_t i = 0; i < names.size(); ++i) {
    const v1::FieldInfo& field = type->fields[i];
    lines += fmt::format("{}: {}\n{}", names[i], spell(type.at(field.type), side, flavour),
                         docstring(field.doc));
  }
  return lines;
}

std::string TypeWriter::spell_struct(TypeAt type, Side side, Flavour flavour) {
  if (!has_kind(type, "object")) flavour = {};
  const bool is_dict = side == Side::argument;
  const std::string wanted = flavour.prefix() + type_name(type->name) + (is_dict ? "Dict" : "");
  const std::string& name = global(wanted + ' ' + makeup_of(type), wanted);
  if (const auto [declared, is_new] = declarations_.try_emplace(name); is_new) {
    const std::string base = is_dict ? typing("TypedDict") + ", total=False" : typing("Protocol");
    declared->second =
        fmt::format("class {}({}):{}", name, base, suite(members(type, side, flavour)));
  }
  return is_dict ? spell(type, Side::result, flavour) + " | " + name : name;
}

std::string TypeWriter::spell_outputs(TypeAt type, const std::string& method, Flavour flavour) {
  if (!has_kind(type, "object")) flavour = {};
  const std::string prefix = flavour.direct().prefix();
  const std::string& name =
      global(prefix + "outputs " + method, prefix + type_name(method) + "Outputs");
  const std::string unpacking =
      fmt::format("def __iter__(self) -> {}[{}]: ...\n", abc("Iterator"), typing("Any"));
  declarations_[name] = fmt::format("class {}({}):{}", name, typing("Protocol"),
                                    suite(members(type, Side::result, flavour) + unpacking));
  return name;
}

const std::string& TypeWriter::class_name(const std::string& service, Flavour flavour) {
  classes_.insert(service);
  return global(flavour.prefix() + "class " + service, flavour.prefix() + type_name(service));
}

const std::string& TypeWriter::pending_name(const std::string& service, Flavour flavour) {
  classes_.insert(service);
  const std::string prefix = flavour.direct().prefix() + "Pending";
  return global(prefix + ' ' + service, prefix + type_name(service));
}

const std::string& TypeWriter::global(const std::string& key, const std::string& wanted) {
  const auto [entry, is_new] = globals_.try_emplace(key);
  if (is_new) entry->second = scope_.claim(attribute_name(wanted));
  return entry->second;
}

const std::string& TypeWriter::imported(const std::string& module, const std::string& name) {
  const std::string& here = global(fmt::format("from {} import {}", module, name), name);
  if (here != name) {
    imports_[module].insert(name + " as " + here);
  } else if (module != "builtins") {
    imports_[module].insert(name);
  }
  return here;
}

std::string TypeWriter::stub(std::string_view name) {
  return fmt::format("{}.{}", imported("byname", "stubs"), name);
}

std::string TypeWriter::imports() {
  // A program that has no NumPy can still import the module.
  const bool has_numpy = imports_.contains("numpy.typing");
  const std::string condition = has_numpy ? typing("TYPE_CHECKING") : "";
  std::string always;
  std::string for_checking;
  for (const auto& [module, names] : imports_) {
    (module.starts_with("numpy") ? for_checking : always) +=
        fmt::format("from {} import {}\n", module, fmt::join(names, ", "));
  }
  return has_numpy ? fmt::format("{}\nif {}:{}", always, condition, suite(for_checking)) : always;
}

std::string TypeWriter::declarations() const {
  std::string text;
  for (const auto& [name, declaration] : declarations_) text += declaration + "\n\n";
  return text;
}

}  // namespace byname::cli::python
