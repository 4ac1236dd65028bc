#pragma once

#include <byname/reflect/annotations.hpp>
#include <byname/reflection/detail/listed_types.hpp>

// Reading byname's annotations, which are called notes here. Other libraries' are passed over.

namespace byname::detail::reflecting {

namespace meta = std::meta;
using meta::info;
using Infos = std::vector<info>;

template <auto... values>
struct Notes {};

template <class Note>
inline constexpr bool is_role = false;
template <std::size_t size>
inline constexpr bool is_role<RoleText<size>> = true;

template <class Note>
inline constexpr bool suits_method =
    is_role<Note> || OneOf<Note, Doc, Named, Hidden, Concurrent, Nonblocking, ReadOnly,
                           ReturnsBytes, Independent, BorrowedResult>;
template <class Note>
inline constexpr bool suits_field = OneOf<Note, Doc, Named, Was, Pinned, Binary>;
template <class Note>
inline constexpr bool suits_member = suits_field<Note> || std::is_same_v<Note, Hidden>;
template <class Note>
inline constexpr bool marks_output = OneOf<Note, decltype(&out), decltype(&inout)>;
template <class Note>
inline constexpr bool is_default = is_instance<Note, DefaultValue>;
template <class Note>
inline constexpr bool suits_parameter = suits_field<Note> || marks_output<Note> || is_default<Note>;
template <class Note>
inline constexpr bool suits_class = is_role<Note> || OneOf<Note, Doc, Named, AsObject>;
template <class Note>
inline constexpr bool suits_struct = OneOf<Note, Doc, Named>;
template <class Note>
inline constexpr bool suits_enum = OneOf<Note, Doc, Named, Flags>;
template <class Note>
inline constexpr bool suits_enumerator = OneOf<Note, Doc, Named, Hidden>;
template <class Note>
inline constexpr bool is_ours =
    suits_method<Note> || suits_parameter<Note> || OneOf<Note, Flags, AsObject>;
/// What an override keeps of the method that it overrides. The other notes are promises about code.
template <class Note>
inline constexpr bool is_inherited = is_role<Note> || OneOf<Note, Doc, Named, Hidden>;

/// The value of a variable template for one type.
consteval bool holds(info trait, info type) {
  return meta::extract<bool>(meta::substitute(trait, {type}));
}

consteval info note_type(info note) { return meta::remove_cv(meta::type_of(note)); }

/// Those of an entity's notes whose type has the trait.
consteval Infos notes_of(info entity, info trait = ^^is_ours) {
  Infos notes;
  for (const info note : meta::annotations_of(entity)) {
    if (holds(trait, note_type(note))) notes.push_back(note);
  }
  return notes;
}

template <class Note>
consteval bool has_note(const Infos& notes) {
  return std::ranges::count(notes, ^^Note, note_type) > 0;
}

/// The text of the last such note, or null.
template <class Note>
consteval const char* text_of(const Infos& notes) {
  const char* text = nullptr;
  for (const info note : notes) {
    if (note_type(note) == ^^Note) text = meta::extract<Note>(note).text;
  }
  return text;
}

consteval const char* chosen_name(info entity) { return text_of<Named>(notes_of(entity)); }

/// The name that callers see, or null if there is none.
consteval const char* name_for(info entity, const Infos& notes) {
  if (const char* chosen = text_of<Named>(notes)) return chosen;
  if (!meta::has_identifier(entity)) return nullptr;
  return std::define_static_string(meta::identifier_of(entity));
}

consteval bool is_marked_object(info type) { return has_note<AsObject>(notes_of(type)); }

/// `Notes<...>` of their values.
consteval info as_type(const Infos& notes) {
  Infos values;
  for (const info note : notes) values.push_back(meta::constant_of(note));
  return meta::substitute(^^Notes, values);
}

consteval std::string shown(info entity) { return std::string(meta::display_string_of(entity)); }

/// Whether one of the entity's notes would mean nothing there.
consteval bool has_stray_note(info entity, info suits) {
  return notes_of(entity, suits).size() != notes_of(entity).size();
}
inline constexpr const char* stray_note =
    "it has an annotation of byname's that means nothing there";

/// Stands in a plan for something that cannot be served.
template <const char* text>
struct Mistake {
  static void add_to(auto& /*builder*/) { static_assert(false, std::string_view(text)); }
};

consteval info mistake(info entity, std::string_view reason) {
  const std::string text = "byname: " + shown(entity) + " cannot be served: " + reason;
  return meta::substitute(^^Mistake, {meta::reflect_constant(std::define_static_string(text))});
}

/// Applies one note to an `Arg` or a `Member`.
template <class Note>
void amend(FieldOptions& options, const Note& note) {
  if constexpr (std::is_same_v<Note, Doc>) {
    options.doc = note.text;
  } else if constexpr (std::is_same_v<Note, Was>) {
    options.former_names.emplace_back(note.text);
  } else if constexpr (std::is_same_v<Note, Pinned>) {
    options.number = note.number;
    options.pinned = true;
  } else if constexpr (std::is_same_v<Note, Binary>) {
    options.binary = true;
  }
}

consteval Infos public_bases(info type) {
  Infos bases;
  for (const info base : meta::bases_of(type, meta::access_context::unchecked())) {
    if (meta::is_public(base)) bases.push_back(meta::dealias(meta::type_of(base)));
  }
  return bases;
}

}  // namespace byname::detail::reflecting
