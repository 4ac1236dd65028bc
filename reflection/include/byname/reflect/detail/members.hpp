#pragma once

#include <byname/reflect/detail/notes.hpp>

// Which members of a class a caller could name in C++, and the notes that apply to each.

namespace byname::detail::reflecting {

struct Found {
  info member;
  /// Its C++ name. Equal names have the same address.
  const char* identifier;
  Infos notes;
  /// It comes from a base that `is_described_by_hand`, or overrides such a one with no notes.
  bool is_described = false;
};

consteval bool is_method_or_field(info member) {
  const bool is_method = meta::is_function_template(member) ||
                         (meta::is_function(member) && !meta::is_deleted(member));
  // Constructors, destructors, operators and conversions have no identifier.
  return (is_method || meta::is_nonstatic_data_member(member)) && meta::has_identifier(member);
}

consteval bool overrides(const Found& own, const Found& inherited) {
  const auto parameters = [](info method) { return meta::parameters_of(meta::type_of(method)); };
  return own.identifier == inherited.identifier && meta::is_function(own.member) &&
         meta::is_virtual(inherited.member) &&
         meta::is_const(own.member) == meta::is_const(inherited.member) &&
         parameters(own.member) == parameters(inherited.member);
}

/// Whether it is an object whose `Describe` the program wrote.
template <class T>
inline constexpr bool is_described_by_hand =
    ObjectType<T> && !requires { Describe<T>::is_reflected; };

/// Whether `type`, or a class between it and the member's own, declares that name again.
consteval bool hides(info type, const Found& found) {
  const info owner = meta::parent_of(found.member);
  if (type == owner || !meta::is_base_of_type(owner, type)) return false;
  for (const info member : meta::members_of(type, meta::access_context::unchecked())) {
    if (!meta::has_identifier(member) || meta::is_type(member)) continue;
    if (meta::identifier_of(member) == found.identifier) return true;
  }
  for (const info base : meta::bases_of(type, meta::access_context::unchecked())) {
    if (hides(meta::dealias(meta::type_of(base)), found)) return true;
  }
  return false;
}

consteval std::vector<Found> visible_members(info type);

/// The members of the public bases, each with the roles of the classes that it came through.
consteval std::vector<Found> inherited_members(info type) {
  std::vector<Found> inherited;
  for (const info base : public_bases(type)) {
    const Infos roles = notes_of(base, ^^is_role);
    const bool is_described = holds(^^is_described_by_hand, base);
    for (Found found : visible_members(base)) {
      found.notes.append_range(roles);
      found.is_described |= is_described;
      // A virtual base is reached by more than one way, and what any of them requires holds.
      const auto same = std::ranges::find(inherited, found.member, &Found::member);
      if (same == inherited.end()) {
        inherited.push_back(found);
        continue;
      }
      same->is_described |= found.is_described;
      for (const info note : found.notes) {
        if (!std::ranges::contains(same->notes, note)) same->notes.push_back(note);
      }
    }
  }
  return inherited;
}

/// The public members, those of public bases first. As in C++, any member hides those of its name
/// in the bases, by every way to them. An override keeps what the original requires.
consteval std::vector<Found> visible_members(info type) {
  std::vector<Found> inherited = inherited_members(type);
  std::vector<Found> own;
  std::vector<const char*> hiding;
  for (const info member : meta::members_of(type, meta::access_context::unchecked())) {
    if (!meta::has_identifier(member) || meta::is_type(member)) continue;
    hiding.push_back(std::define_static_string(meta::identifier_of(member)));
    if (!meta::is_public(member) || !is_method_or_field(member)) continue;
    Found& found = own.emplace_back(member, hiding.back());
    for (const Found& original : inherited) {
      if (!overrides(found, original)) continue;
      found.is_described |= original.is_described && notes_of(member).empty();
      for (const info note : original.notes) {
        if (holds(^^is_inherited, note_type(note))) found.notes.push_back(note);
      }
    }
    if (!meta::is_template(member)) found.notes.append_range(notes_of(member));
  }
  const bool has_several_bases = meta::bases_of(type, meta::access_context::unchecked()).size() > 1;
  std::erase_if(inherited, [&](const Found& found) {
    return has_several_bases ? hides(type, found) : std::ranges::contains(hiding, found.identifier);
  });
  inherited.append_range(own);
  return inherited;
}

consteval bool is_chosen(const Found& found, const std::vector<Choice>& choices) {
  bool has_list = false;
  bool is_listed = false;
  for (const Choice& choice : choices) {
    const bool is_named =
        std::ranges::contains(std::span(choice.names, choice.count), found.identifier);
    if (is_named && !choice.keeps) return false;
    has_list |= choice.keeps;
    is_listed |= is_named;
  }
  return (is_listed || !has_list) && !has_note<Hidden>(found.notes);
}

}  // namespace byname::detail::reflecting
