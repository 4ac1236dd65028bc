#include <algorithm>
#include <byname/reflection/type_of.hpp>
#include <mutex>

#include "type_identity.hpp"
#include "type_names.hpp"

namespace byname::detail {
namespace {

/// Guarded by the mutex of `build_type`.
std::vector<std::pair<TypeData*, void (*)(TypeData&)>>& undescribed() {
  static std::vector<std::pair<TypeData*, void (*)(TypeData&)>> all;
  return all;
}

void fill_or_note_mistake(TypeData& data, void (*fill)(TypeData&)) {
  try {
    fill(data);
  } catch (const std::exception& error) {
    data.mistake = error.what();
  } catch (...) {
    data.mistake = "its description threw something that is no std::exception";
  }
}

/// Whether constructing a value leaves any of it undefined.
bool starts_undefined(Type type) {
  const auto is_undefined = [](const Field& part) { return starts_undefined(part.type); };
  switch (type.kind()) {
    case Kind::structure:
    case Kind::tuple: return std::ranges::any_of(type.fields(), is_undefined);
    case Kind::variant: return !type.data().is_pointer && is_undefined(type.fields().front());
    case Kind::list: return type.length() > 0 && starts_undefined(type.element());
    // A wire type may hold the type that it stands for, so its parts are not searched.
    case Kind::converted:
      return type.data().starts_undefined || type.element().data().starts_undefined;
    default: return type.data().starts_undefined;
  }
}

/// Were such a member left out, a method would get whatever was in memory.
void require_undefined_members(TypeData& data) {
  if (data.kind != Kind::structure) return;
  for (Field& member : data.fields) member.required = starts_undefined(member.type);
}

}  // namespace

void describe_later(TypeData& data, void (*describe)(TypeData&)) {
  undescribed().emplace_back(&data, describe);
}

const TypeData* build_type(TypeSlot& slot, const std::type_info& type, void (*fill)(TypeData&)) {
  static std::recursive_mutex mutex;
  // Types that refer to each other are published together, when the outermost is complete.
  static std::vector<TypeSlot*> unpublished;
  const std::lock_guard lock(mutex);
  if (slot.building != nullptr) return slot.building;

  const bool outermost = unpublished.empty();
  slot.building = new TypeData();
  slot.building->mangled_name = type.name();
  unpublished.push_back(&slot);
  fill_or_note_mistake(*slot.building, fill);
  if (outermost) {
    while (!undescribed().empty()) {
      const auto [data, describe] = undescribed().back();
      undescribed().pop_back();
      fill_or_note_mistake(*data, describe);
    }
    for (const TypeSlot* built : unpublished) require_undefined_members(*built->building);
    for (const TypeSlot* built : unpublished) name_type(*built->building);
    for (const TypeSlot* built : unpublished) settle_identity(*built->building);
    for (TypeSlot* built : unpublished) built->ready.store(built->building);
    unpublished.clear();
  }
  return slot.building;
}

void add_part(TypeData& data, Type type, std::size_t offset, bool read_only) {
  Field& part = data.fields.emplace_back();
  part.type = part.wire_type = type;
  part.offset = offset;
  part.read_only = read_only;
  part.number = static_cast<std::uint32_t>(data.fields.size());
}

}  // namespace byname::detail
