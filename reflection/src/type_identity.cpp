#include "type_identity.hpp"

#include <algorithm>
#include <byname/reflection/detail/caller_link.hpp>
#include <map>
#include <mutex>
#include <set>
#include <tuple>

namespace byname::detail {
namespace {

auto facts_of(const TypeData& type) {
  return std::tie(type.mangled_name, type.name, type.wire_name, type.doc, type.kind, type.size,
                  type.alignment, type.length, type.shape, type.trivial, type.is_flags);
}

auto facts_of(const Field& field) {
  return std::tie(field.name, field.offset, field.number, field.doc, field.former_names, field.tags,
                  field.read_only);
}

auto facts_of(const Enumerator& value) { return std::tie(value.name, value.value, value.doc); }

/// Whether it is, or is made of, a type in an unnamed namespace, whose name means another
/// elsewhere.
bool is_file_private(const TypeData& type) {
  return type.mangled_name.find("_GLOBAL__N_") != std::string::npos;
}

/// Compares two types all the way down.
class ShapeComparison {
 public:
  bool same(Type a, Type b) {
    if (a == b) return true;
    if (!a || !b || facts_of(a.data()) != facts_of(b.data())) return false;
    if (is_file_private(a.data())) return false;
    const ObjectClass* described = a.data().object_class;
    if (described != nullptr && described->size != b.data().object_class->size) return false;
    // Where types lead back to themselves, only the rest of them can differ.
    if (!assumed_.emplace(&a.data(), &b.data()).second) return true;
    const auto same_value = [](const Enumerator& x, const Enumerator& y) {
      return facts_of(x) == facts_of(y);
    };
    const auto same_field = [this](const Field& x, const Field& y) {
      return facts_of(x) == facts_of(y) && same(x.type, y.type) && same(x.wire_type, y.wire_type);
    };
    return same(a.element(), b.element()) && same(a.key(), b.key()) &&
           std::ranges::equal(a.enumerators(), b.enumerators(), same_value) &&
           std::ranges::equal(a.fields(), b.fields(), same_field);
  }

 private:
  std::set<std::pair<const TypeData*, const TypeData*>> assumed_;
};

}  // namespace

void settle_identity(TypeData& data) {
  static std::mutex mutex;
  static auto& firsts = *new std::multimap<std::string, const TypeData*>();
  const std::lock_guard lock(mutex);
  const std::string key = data.mangled_name + ' ' + data.name;
  for (auto [next, end] = firsts.equal_range(key); next != end; ++next) {
    if (ShapeComparison().same(Type(next->second), Type(&data))) {
      data.same_as = next->second;
      return;
    }
  }
  firsts.emplace(key, &data);
}

}  // namespace byname::detail
