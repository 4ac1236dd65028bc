#include <fmt/format.h>

#include <algorithm>
#include <byname/reflection/type_of.hpp>

namespace byname::detail {

std::size_t find_subtype(const TypeData& base, const std::type_info& actual) {
  const auto is_actual = [&](const Subtype& subtype) { return *subtype.cpp_type == actual; };
  return std::ranges::find_if(base.subtypes, is_actual) - base.subtypes.begin();
}

void fill_subtypes(TypeData& variant, const TypeData& base) {
  variant.kind = Kind::variant;
  variant.is_pointer = true;
  if (!base.mistake.empty()) variant.mistake = base.name + ": " + base.mistake;
  for (const Subtype& subtype : base.subtypes) add_part(variant, subtype.type, 0);
}

void throw_unlisted(const std::type_info& actual, const TypeData& base) {
  throw Error(Code::internal,
              fmt::format("{} is not among the subtypes of {}, so it cannot be sent",
                          readable_name(actual), base.name));
}

}  // namespace byname::detail
