#pragma once

#include <byname/reflect/detail/method_plan.hpp>

// Works out, while compiling, one step for each member of a class: how to serve it, or why not.

namespace byname::detail::reflecting {

consteval info plan_property(info type, const Found& found, const char* name) {
  const info held = meta::type_of(found.member);
  const std::string reason = meta::is_bit_field(found.member) || meta::is_reference_type(held)
                                 ? "it is a bit-field or a reference"
                                 : unserved_reason(meta::add_lvalue_reference(held), {});
  if (!reason.empty()) return mistake(found.member, reason + leave_it_out);
  return meta::substitute(^^PropertyOf, {type, meta::reflect_constant(found.member),
                                         meta::reflect_constant(name), extras_of(found.notes)});
}

consteval info plan_member(info type, const Found& found, std::vector<const char*>& taken) {
  if (meta::is_template(found.member)) {
    return mistake(found.member,
                   "it is a template. Name it in byname::except(...), and def each instance that "
                   "callers need");
  }
  if (has_stray_note(found.member, ^^suits_method)) return mistake(found.member, stray_note);
  const char* name = name_for(found.member, found.notes);
  if (!meta::is_function(found.member)) return plan_property(type, found, name);
  if (std::ranges::contains(taken, name)) {
    const std::string reason =
        "another method has its name; give each overload its own with [[=byname::named(...)]]";
    return mistake(found.member, reason + leave_it_out);
  }
  taken.push_back(name);
  return plan_method(type, found, name);
}

/// An object leaves to a base that `is_described_by_hand` which of its members are served, and how.
enum class Scope : std::uint8_t { service, object };

consteval Infos plan_class(info type, Scope scope, const std::vector<Choice>& choices) {
  if (has_stray_note(type, ^^suits_class)) return {mistake(type, stray_note)};
  const std::vector<Found> members = visible_members(type);
  Infos plan;
  for (const Choice& choice : choices) {
    for (const char* name : std::span(choice.names, choice.count)) {
      if (std::ranges::contains(members, name, &Found::identifier)) continue;
      plan.push_back(mistake(type, std::string("it has no public member called ") + name));
    }
  }
  std::vector<const char*> taken;
  for (const Found& found : members) {
    if (scope == Scope::object && found.is_described) continue;
    if (is_chosen(found, choices)) plan.push_back(plan_member(type, found, taken));
  }
  return plan;
}

template <class T, Scope scope, Choice... choices>
void add_members(Class<T>& methods) {
  constexpr const char* doc = text_of<Doc>(notes_of(^^T));
  if constexpr (doc != nullptr) methods.doc(doc);
  template for (constexpr info step :
                std::define_static_array(plan_class(^^T, scope, {choices...}))) {
    [:step:]::add_to(methods);
  }
}

/// The roles of the class itself, which also cover the methods that are added later.
template <class T>
void require_roles(Class<T>& methods) {
  using Roles = [:as_type(notes_of(^^T, ^^is_role)):];
  [&]<auto... roles>(Notes<roles...>) { (methods.require(as_extra(roles)), ...); }(Roles());
}

}  // namespace byname::detail::reflecting
