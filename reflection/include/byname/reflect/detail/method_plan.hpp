#pragma once

#include <byname/reflect/detail/members.hpp>
#include <byname/reflect/detail/steps.hpp>

// Works out, while compiling, the step for one method: its arguments and their defaults.

namespace byname::detail::reflecting {

template <class P>
inline constexpr bool takes_arg = ParameterTraits<P>::use == Use::in;
template <class P>
inline constexpr bool needs_marking = ParameterTraits<P>::needs_marking;
/// A callback or a pointer to an object, which is null if its caller gives none.
template <class P>
inline constexpr bool may_be_null = is_instance<std::remove_cvref_t<P>, std::function> ||
                                    requires { requires ObjectTakenBy<P>::may_be_null; };
/// Protobuf sends one of these that is empty by leaving it out.
template <class T>
consteval bool is_omitted_if_empty() {
  if constexpr (HasConvert<T>) {
    return is_omitted_if_empty<WireOf<T>>();
  } else {
    constexpr Family family = family_of<T>;
    constexpr bool has_fixed_length = std::is_array_v<T> || requires { std::tuple_size<T>::value; };
    return family == Family::optional || family == Family::map || family == Family::view ||
           (family == Family::list && !has_fixed_length);
  }
}
template <class P>
inline constexpr bool may_be_empty =
    !may_be_null<P> && is_omitted_if_empty<typename ParameterTraits<P>::Item>();
template <class R>
inline constexpr bool is_view = OneOf<R, std::string_view, const char*> || requires { R::extent; };
/// Whether a copy can stand in for the reference that a method returns.
template <class R, class Bare = std::remove_cvref_t<R>>
inline constexpr bool may_be_copied =
    std::is_copy_constructible_v<Bare> && !std::is_polymorphic_v<Bare> &&
    std::is_same_v<typename Returns<R>::Value, typename Returns<Bare>::Value>;
template <class R, class... P>
using UnservedIn = decltype(unserved_in_signature<R>(Types<P...>()));
template <class T, info method>
using CallableFor = decltype(callable_for<T, method>());

inline constexpr const char* leave_it_out =
    ". To leave it out, mark it [[=byname::hidden]] or name it in byname::except(...)";

/// With `named` taken out, which `def` does not know.
consteval info extras_of(Infos notes) {
  std::erase_if(notes, [](info note) { return note_type(note) == ^^Named; });
  return as_type(notes);
}

/// A method's parameters and their types, without an explicit object parameter.
struct Shape {
  consteval explicit Shape(info method)
      : parameters(meta::parameters_of(method)),
        types(meta::parameters_of(meta::type_of(method))),
        result(meta::return_type_of(method)) {
    if (parameters.empty() || !meta::is_explicit_object_parameter(parameters[0])) return;
    parameters.erase(parameters.begin());
    types.erase(types.begin());
  }

  Infos parameters;
  Infos types;
  info result;
};

consteval std::string unserved_reason(info result, Infos types) {
  types.insert(types.begin(), result);
  const Infos unserved =
      meta::template_arguments_of(meta::dealias(meta::substitute(^^UnservedIn, types)));
  if (unserved.empty()) return {};
  return shown(unserved[0]) +
         " cannot travel; specialise byname::Convert or byname::Describe for it";
}

consteval std::string parameter_reason(info parameter, info type) {
  if (has_stray_note(parameter, ^^suits_parameter)) return stray_note;
  if (name_for(parameter, notes_of(parameter)) == nullptr) {
    return "a parameter has no name, or two declarations give it different ones";
  }
  if (holds(^^needs_marking, type) && notes_of(parameter, ^^marks_output).empty()) {
    return "a non-const reference or a raw pointer must be marked [[=byname::out]] or "
           "[[=byname::inout]]";
  }
  return {};
}

consteval std::string method_reason(info method, const Shape& shape) {
  if (meta::is_vararg_function(method) || meta::is_volatile(method) ||
      meta::is_rvalue_reference_qualified(method)) {
    return "it is variadic, volatile or only for temporaries";
  }
  std::string reason = unserved_reason(shape.result, shape.types);
  for (std::size_t i = 0; reason.empty() && i < shape.types.size(); ++i) {
    if (holds(^^takes_arg, shape.types[i])) {
      reason = parameter_reason(shape.parameters[i], shape.types[i]);
    }
  }
  return reason;
}

consteval info plan_arg(info parameter, info type) {
  const Infos notes = notes_of(parameter);
  Infos values = meta::template_arguments_of(as_type(notes));
  if (meta::has_default_argument(parameter) && holds(^^may_be_null, type) &&
      notes_of(parameter, ^^is_default).empty()) {
    values.push_back(meta::reflect_constant(DefaultValue<std::nullptr_t>{}));
  }
  return meta::substitute(^^ArgOf, {meta::reflect_constant(name_for(parameter, notes)),
                                    meta::substitute(^^Notes, values)});
}

/// Whether a caller may leave it out, and only the compiler knows what it then is.
consteval bool has_unread_default(info parameter) {
  return meta::has_default_argument(parameter) && notes_of(parameter, ^^is_default).empty();
}

/// Whether a call with only this many arguments may make a temporary for a default.
consteval bool makes_temporary(const Shape& shape, std::size_t given) {
  for (; given < shape.types.size(); ++given) {
    if (meta::is_reference_type(shape.types[given])) return true;
  }
  return false;
}

/// How many arguments every call passes. No caller can omit an output or what the server gives, and
/// an empty list, map or optional looks omitted, so the compiler's default must not replace it.
consteval std::size_t always_passed(const Shape& shape) {
  std::size_t count = shape.types.size();
  while (count > 0 && holds(^^takes_arg, shape.types[count - 1]) &&
         !has_note<decltype(&out)>(notes_of(shape.parameters[count - 1])) &&
         !holds(^^may_be_empty, shape.types[count - 1])) {
    --count;
  }
  return count;
}

consteval info plan_defaults(info type, info method, const Shape& shape, std::size_t least) {
  std::uint64_t fillable = 0;
  Infos shorter;
  for (std::size_t given = least; given < shape.types.size(); ++given) {
    if (!has_unread_default(shape.parameters[given]) || holds(^^may_be_null, shape.types[given])) {
      fillable |= std::uint64_t{1} << given;
    }
    // The result might be that temporary, as in `get(key, const std::string& fallback = "")`.
    const bool copies = meta::is_reference_type(shape.result) && makes_temporary(shape, given) &&
                        holds(^^may_be_copied, shape.result);
    Infos call{type, meta::reflect_constant(method),
               copies ? meta::remove_cvref(shape.result) : shape.result};
    call.append_range(std::span(shape.types).first(given));
    shorter.push_back(meta::substitute(^^ShorterCall, call));
  }
  shorter.insert(shorter.begin(),
                 {type, meta::substitute(^^CallableFor, {type, meta::reflect_constant(method)}),
                  shape.result, meta::substitute(^^Types, shape.types),
                  meta::reflect_constant(fillable)});
  return meta::substitute(^^WithDefaults, shorter);
}

consteval info plan_method(info type, const Found& found, const char* name) {
  const info method = found.member;
  const Shape shape(method);
  if (const std::string reason = method_reason(method, shape); !reason.empty()) {
    return mistake(method, reason + leave_it_out);
  }
  Infos args;
  Infos defaults;
  const std::size_t passed = always_passed(shape);
  for (std::size_t i = 0; i < shape.types.size(); ++i) {
    if (!holds(^^takes_arg, shape.types[i])) continue;
    args.push_back(plan_arg(shape.parameters[i], shape.types[i]));
    if (i < passed || !defaults.empty() || !has_unread_default(shape.parameters[i])) continue;
    if (holds(^^is_view, shape.result) && makes_temporary(shape, i)) {
      return mistake(method,
                     "the view that it returns could outlive a default argument; repeat each "
                     "default in [[=byname::default_value(...)]]");
    }
    defaults.push_back(plan_defaults(type, method, shape, i));
  }
  return meta::substitute(^^MethodOf,
                          {type, meta::reflect_constant(method), meta::reflect_constant(name),
                           meta::substitute(^^Types, args), extras_of(found.notes),
                           meta::substitute(^^Types, defaults)});
}

}  // namespace byname::detail::reflecting
