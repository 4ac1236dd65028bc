#pragma once

#include <byname/reflect/detail/notes.hpp>
#include <byname/reflection/type_of.hpp>

// Describes the aggregates and enums that nothing else does.

namespace byname {
namespace detail::reflecting {

template <info member, const char* name, class Annotated>
struct FieldOf;
template <info member, const char* name, auto... notes>
struct FieldOf<member, name, Notes<notes...>> {
  static void add_to(auto& type) {
    [[maybe_unused]] Member& added = type.field(name, &[:member:]);
    (amend(added.options, notes), ...);
  }
};

consteval info plan_field(info member) {
  if (has_stray_note(member, ^^suits_member)) return mistake(member, stray_note);
  const Infos notes = notes_of(member);
  if (!meta::has_identifier(member) || meta::is_bit_field(member) ||
      meta::is_reference_type(meta::type_of(member))) {
    return mistake(member,
                   "a bit-field, a reference or an unnamed union cannot travel; mark it "
                   "[[=byname::hidden]], or specialise byname::Convert for its struct");
  }
  return meta::substitute(^^FieldOf, {meta::reflect_constant(member),
                                      meta::reflect_constant(name_for(member, notes)),
                                      as_type(notes)});
}

/// The bases' members come first.
consteval Infos plan_fields(info type) {
  Infos plan;
  for (const info base : public_bases(type)) plan.append_range(plan_fields(base));
  for (const info member :
       meta::nonstatic_data_members_of(type, meta::access_context::unprivileged())) {
    if (!has_note<Hidden>(notes_of(member))) plan.push_back(plan_field(member));
  }
  return plan;
}

template <class T>
void apply_name_and_doc(auto& type) {
  constexpr const char* name = chosen_name(^^T);
  constexpr const char* doc = text_of<Doc>(notes_of(^^T));
  if constexpr (name != nullptr) type.name(name);
  if constexpr (doc != nullptr) type.doc(doc);
}

/// An aggregate may have a base that is none, whose private members would be lost.
consteval bool is_all_public(info type) {
  return meta::is_aggregate_type(type) && std::ranges::all_of(public_bases(type), is_all_public);
}

template <class T>
concept PlainStruct = std::is_class_v<T> && is_all_public(^^T);
/// One with no enumerators is an integer in disguise, which needs a `Convert`.
template <class T>
concept PlainEnum = std::is_enum_v<T> && meta::is_enumerable_type(^^T) &&
                    (!meta::enumerators_of(^^T).empty());

}  // namespace detail::reflecting

/// Adds the public data members of a class that is no aggregate, within its `Describe`.
template <class T>
void reflect_members(Struct<T>& type) {
  using namespace detail::reflecting;
  if constexpr (has_stray_note(^^T, ^^suits_struct)) [:mistake(^^T, stray_note):]::add_to(type);
  apply_name_and_doc<T>(type);
  template for (constexpr info step : std::define_static_array(plan_fields(^^T))) {
    [:step:]::add_to(type);
  }
}

namespace detail {

template <reflecting::PlainStruct T>
struct Adapter<T> {
  static void fill(TypeData& data) {
    data.name = readable_name(typeid(T));
    Struct<T> type(data);
    reflect_members(type);
    type.finish();
  }
};

template <reflecting::PlainEnum E>
struct Adapter<E> {
  static void fill(TypeData& data) {
    using namespace reflecting;
    fill_described<E>(data);
    Enum<E> type(data);
    if constexpr (has_stray_note(^^E, ^^suits_enum)) [:mistake(^^E, stray_note):]::add_to(type);
    apply_name_and_doc<E>(type);
    if constexpr (has_note<Flags>(notes_of(^^E))) type.flags();
    template for (constexpr info value : std::define_static_array(meta::enumerators_of(^^E))) {
      if constexpr (has_stray_note(value, ^^suits_enumerator)) {
        [:mistake(value, stray_note):]::add_to(type);
      } else if constexpr (!has_note<Hidden>(notes_of(value))) {
        constexpr const char* name = name_for(value, notes_of(value));
        constexpr const char* doc = text_of<Doc>(notes_of(value));
        type.value(name, [:value:], doc != nullptr ? doc : "");
      }
    }
  }
};

}  // namespace detail
}  // namespace byname
