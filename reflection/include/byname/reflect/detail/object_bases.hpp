#pragma once

#include <byname/reflect/detail/members.hpp>

// What a class marked `object` owes to those of its bases that are objects too.

namespace byname::detail::reflecting {

template <class T>
inline constexpr bool is_object = ObjectType<T>;

consteval Infos object_bases(info type) {
  Infos bases = public_bases(type);
  std::erase_if(bases, [](info base) { return !holds(^^is_object, base); });
  return bases;
}

/// The bases' methods that the class either hides or serves itself. Only those that are left to a
/// written description stay inherited.
consteval std::vector<const char*> names_not_inherited(info type) {
  std::vector<const char*> kept;
  for (const Found& found : visible_members(type)) {
    if (found.is_described) kept.push_back(found.identifier);
  }
  std::vector<const char*> names;
  for (const info base : object_bases(type)) {
    for (const Found& found : visible_members(base)) {
      if (std::ranges::contains(kept, found.identifier)) continue;
      const std::string name = name_for(found.member, found.notes);
      if (meta::is_nonstatic_data_member(found.member)) {
        names.push_back(std::define_static_string("get_" + name));
        names.push_back(std::define_static_string("set_" + name));
      } else {
        names.push_back(std::define_static_string(name));
      }
    }
  }
  return names;
}

/// Whether an override is hidden, or needs a role that the method of the base does not.
consteval bool is_stricter(const Found& own, const Found& original, info base) {
  Infos required;
  for (const info note : original.notes) required.push_back(meta::constant_of(note));
  for (const info note : notes_of(base)) required.push_back(meta::constant_of(note));
  for (const info role : notes_of(own.member, ^^is_role)) {
    if (!std::ranges::contains(required, meta::constant_of(role))) return true;
  }
  return has_note<Hidden>(own.notes);
}

/// A mistake for each such override, since a caller could go round it through the base's service.
consteval Infos unguarded_overrides(info type) {
  const std::vector<Found> members = visible_members(type);
  Infos mistakes;
  for (const info base : object_bases(type)) {
    if (holds(^^is_described_by_hand, base)) continue;
    for (const Found& original : visible_members(base)) {
      if (original.is_described || has_note<Hidden>(original.notes)) continue;
      for (const Found& own : members) {
        if (!overrides(own, original) || !is_stricter(own, original, base)) continue;
        mistakes.push_back(
            mistake(own.member, "callers also reach it through " + shown(base) +
                                    ", so its role or hidden belongs on the method there"));
      }
    }
  }
  return mistakes;
}

}  // namespace byname::detail::reflecting
