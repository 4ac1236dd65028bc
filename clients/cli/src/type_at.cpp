#include "type_at.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <byname/client/detail/remote_types.hpp>
#include <byname/codec/names/scope.hpp>
#include <byname/reflection/names.hpp>
#include <set>

namespace byname::cli {
namespace {

/// `check_types` bounds containers, but not a chain of structs. Whatever declares a struct asks for
/// its makeup first, so this bounds that recursion too.
constexpr int longest_chain = 1000;

void write_makeup(TypeAt type, int depth, std::set<std::uint32_t>& seen, std::string& text) {
  if (depth > longest_chain) {
    Status(Code::internal,
           fmt::format("the description has types that nest more than {} deep", longest_chain))
        .check();
  }
  text += fmt::format("{} {}(", type->kind, type->name);
  if (seen.insert(type.index).second) {
    for (const v1::EnumeratorInfo& value : type->enumerators) text += value.name + ',';
    for (const v1::FieldInfo& field : type->fields) text += field.name + ':';
    for (const std::uint32_t part : v1::parts_of(type.all[type.index])) {
      write_makeup(type.at(part), depth + 1, seen, text);
    }
  }
  text += ')';
}

}  // namespace

std::string makeup_of(TypeAt type) {
  std::set<std::uint32_t> seen;
  std::string makeup;
  write_makeup(type, 0, seen, makeup);
  return makeup;
}

std::string type_name(std::string_view name) {
  std::string words(name);
  std::ranges::replace_if(words, [](char c) { return !is_identifier(std::string{'_', c}); }, '_');
  const std::string joined = pb::pascal_case(words);
  return is_identifier(joined) ? joined : "Type" + joined;
}

}  // namespace byname::cli
