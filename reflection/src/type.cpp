#include <algorithm>
#include <array>
#include <byname/reflection/method.hpp>
#include <byname/reflection/scalars.hpp>
#include <byname/reflection/type.hpp>
#include <memory_resource>
#include <unordered_set>

#include "type_walk.hpp"

namespace byname {
namespace {

/// A name's first and last bytes: all of it, up to 16. Comparing and hashing these takes no loop.
[[gnu::always_inline]] inline std::pair<std::uint64_t, std::uint64_t> ends_of(
    std::string_view name) {
  const auto words = [name]<class Word>(Word /*tag*/) -> std::pair<std::uint64_t, std::uint64_t> {
    return {detail::load<Word>(name.data()),
            detail::load<Word>(name.data() + name.size() - sizeof(Word))};
  };
  if (name.size() >= 8) return words(std::uint64_t());
  if (name.size() >= 4) return words(std::uint32_t());
  if (name.size() >= 2) return words(std::uint16_t());
  return {name.empty() ? 0 : name[0], 0};
}
constexpr std::size_t longest_within_ends = 16;

[[gnu::always_inline]] inline std::size_t hash_name(std::string_view name) {
  if (name.size() > longest_within_ends) return std::hash<std::string_view>()(name);
  const auto [first, last] = ends_of(name);
  constexpr std::uint64_t odd = 0x9e3779b97f4a7c15U;
  return (std::rotr(first * odd, 32) ^ last ^ last >> 32U) * odd >> 32U;
}

[[gnu::always_inline]] inline bool same_name(std::string_view a, std::string_view b) {
  return a.size() == b.size() &&
         (a.size() > longest_within_ends ? a == b : ends_of(a) == ends_of(b));
}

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
  static constexpr std::array<std::string_view, 24> names{
      "void",   "bool",   "int8",  "int16",    "int32",   "int64",     "uint8",    "uint16",
      "uint32", "uint64", "float", "double",   "string",  "bytes",     "enum",     "struct",
      "tuple",  "list",   "map",   "optional", "variant", "timestamp", "duration", "converted"};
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
