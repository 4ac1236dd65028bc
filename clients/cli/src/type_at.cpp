#include "type_at.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <byname/codec/names/scope.hpp>
#include <byname/reflection/names.hpp>
#include <set>

namespace byname::cli {
namespace {

void write_makeup(TypeAt type, std::set<std::uint32_t>& seen, std::string& text) {
  text += fmt::format("{} {}(", type->kind, type->name);
  if (seen.insert(type.index).second) {
    if (type->kind == "map") write_makeup(type.key(), seen, text);
    if (type->kind == "map" || type->kind == "list" || type->kind == "optional") {
      write_makeup(type.element(), seen, text);
    }
    for (const v1::EnumeratorInfo& value : type->enumerators) text += value.name + ',';
    for (const v1::FieldInfo& field : type->fields) {
      text += field.name + ':';
      write_makeup(type.at(field.type), seen, text);
    }
  }
  text += ')';
}

}  // namespace

std::string makeup_of(TypeAt type) {
  std::set<std::uint32_t> seen;
  std::string makeup;
  write_makeup(type, seen, makeup);
  return makeup;
}

std::string type_name(std::string_view name) {
  std::string words(name);
  std::ranges::replace_if(words, [](char c) { return !is_identifier(std::string{'_', c}); }, '_');
  const std::string joined = pb::pascal_case(words);
  return is_identifier(joined) ? joined : "Type" + joined;
}

}  // namespace byname::cli
