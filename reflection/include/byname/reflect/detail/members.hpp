#pragma once

#include <byname/reflect/detail/notes.hpp>

// Which members of a class a caller could name in C++, and the notes that apply to each.

namespace byname::detail::reflecting {

struct Found {
  info member;
  /// Its C++ name. Equal names have the same address.
  const char* identifier;
  Infos notes;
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

/// The public members, those of public bases first. As in C++, any member hides those of its name
/// in the bases. Each has the roles of its class, and an override keeps what the original requires.
consteval std::vector<Found> visible_members(info type) {
  std::vector<Found> inherited;
  for (const info base : public_bases(type)) {
    for (const Found& found : visible_members(base)) {
      // A virtual base is reached by more than one way.
      if (std::ranges::count(inherited, found.member, &Found::member) == 0) {
        inherited.push_back(found);
      }
    }
  }
  std::vector<Found> own;
  std::vector<const char*> hiding;
  for (const info member : meta::members_of(type, meta::access_context::unchecked())) {
    if (!meta::has_identifier(member) || meta::is_type(member)) continue;
    hiding.push_back(std::define_static_string(meta::identifier_of(member)));
    if (!meta::is_public(member) || !is_method_or_field(member)) continue;
    Found& found = own.emplace_back(member, hiding.back());
    for (const Found& original : inherited) {
      if (!overrides(found, original)) continue;
      for (const info note : original.notes) {
        if (holds(^^is_inherited, note_type(note))) found.notes.push_back(note);
      }
    }
    if (!meta::is_template(member)) found.notes.append_range(notes_of(member));
  }
  std::erase_if(inherited, [&](const Found& found) {
    return std::ranges::contains(hiding, found.identifier);
  });
  inherited.append_range(own);
  const Infos roles = notes_of(type, ^^is_role);
  for (Found& found : inherited) found.notes.append_range(roles);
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
