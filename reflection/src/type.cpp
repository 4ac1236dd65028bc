#include <algorithm>
#include <array>
#include <byname/reflection/detail/name_hash.hpp>
#include <byname/reflection/method.hpp>
#include <byname/reflection/type.hpp>
#include <memory_resource>
#include <unordered_set>

#include "type_walk.hpp"

namespace byname {
namespace {

using detail::hash_name;
using detail::same_name;

bool same_types(const Method& a, const Method& b) {
  return a.result == b.result &&
         std::ranges::equal(a.parameters, b.parameters, [](const Parameter& x, const Parameter& y) {
           return x.use == y.use && x.field.type == y.field.type;
         });
}

}  // namespace

bool detail::any_within(Type root, FunctionRef<bool(Type)> matches) {
  // Room for most walks, so that copying and comparing values need not allocate for their checks.
  std::array<std::byte, 4096> room;
  std::pmr::monotonic_buffer_resource memory(room.data(), room.size());
  std::pmr::unordered_set<const TypeData*> seen(&memory);
  std::pmr::vector<Type> pending({root}, &memory);
  while (!pending.empty()) {
    const Type type = pending.back();
    pending.pop_back();
    if (!type || !seen.insert(&type.data()).second) continue;
    if (matches(type)) return true;
    pending.push_back(type.element());
    pending.push_back(type.key());
    for (const Field& field : type.fields()) pending.push_back(field.wire_type);
  }
  return false;
}

std::string_view kind_name(Kind kind) {
  static constexpr std::array<std::string_view, 26> names{
      "void",      "bool",     "int8",      "int16", "int32",  "int64",    "uint8",
      "uint16",    "uint32",   "uint64",    "float", "double", "string",   "bytes",
      "enum",      "struct",   "tuple",     "list",  "map",    "optional", "variant",
      "timestamp", "duration", "converted", "array", "json"};
  return names[static_cast<std::size_t>(kind)];
}

std::string_view Field::tag(std::string_view key) const {
  for (const auto& [tag_key, value] : tags) {
    if (tag_key == key) return value;
  }
  return {};
}

void TypeData::index_fields() {
  field_table.assign(std::bit_ceil(fields.size() * 4 + 1), 0);
  for (std::uint32_t i = 0; i < fields.size(); ++i) {
    std::size_t at = hash_name(fields[i].name);
    while (field_table[at & (field_table.size() - 1)] != 0) ++at;
    field_table[at & (field_table.size() - 1)] = i + 1;
  }
}

const Field* Type::find_field(std::string_view name) const {
  const auto& table = data_->field_table;
  if (table.empty()) return nullptr;
  for (std::size_t at = hash_name(name);; ++at) {
    const std::uint32_t entry = table[at & (table.size() - 1)];
    if (entry == 0) return nullptr;
    if (same_name(data_->fields[entry - 1].name, name)) return &data_->fields[entry - 1];
  }
}

std::span<const Method> Type::methods() const {
  return data_->methods ? std::span<const Method>(*data_->methods) : std::span<const Method>();
}

const Method* Type::find_method(std::string_view name) const {
  const auto all = methods();
  const auto found = std::ranges::find(all, name, &Method::name);
  return found == all.end() ? nullptr : &*found;
}

bool Type::implements(Type other) const {
  return other && std::ranges::all_of(other.methods(), [this](const Method& wanted) {
           const Method* own = find_method(wanted.name);
           return own != nullptr && same_types(*own, wanted);
         });
}

bool Type::comparable() const { return !detail::any_within(*this, &detail::is_opaque); }

bool Type::borrows() const {
  return detail::any_within(*this, [](Type type) { return type.data().is_view; });
}

}  // namespace byname
