#pragma once

#include <byname/reflect/detail/notes.hpp>
#include <byname/reflection/class.hpp>
#include <coroutine>

// The steps of a class's plan. Each makes the `def` or the `property` that a program would write.

namespace byname::detail::reflecting {

template <class Note>
const Note& as_extra(const Note& note) {
  return note;
}
inline const char* as_extra(const Doc& doc) { return doc.text; }
template <std::size_t size>
Role as_extra(const RoleText<size>& role) {
  return role;
}

template <class Parameter, class Note>
auto with_note(Parameter parameter, const Note& note) {
  if constexpr (!is_default<Note>) {
    amend(parameter.options, note);
    return parameter;
  } else if constexpr (std::is_invocable_v<decltype(note.value)>) {
    return parameter = note.value();
  } else {
    return parameter = note.value;
  }
}

auto with_notes(auto parameter) { return parameter; }
auto with_notes(auto parameter, const auto& first, const auto&... rest) {
  return with_notes(with_note(std::move(parameter), first), rest...);
}

template <const char* name, class Annotated>
struct ArgOf;
template <const char* name, auto... notes>
struct ArgOf<name, Notes<notes...>> {
  static constexpr Use use = (std::is_same_v<decltype(notes), decltype(&out)> || ...) ? Use::out
                             : (marks_output<decltype(notes)> || ...)                 ? Use::inout
                                                                                      : Use::in;
  static auto make() { return with_notes(Arg<use>(name), notes...); }
};

/// Gives a static method the object that `def` passes first.
template <class T, class R, class... P>
struct StaticCall {
  R (*function)(P...);
  R operator()(const T& /*object*/, P... args) const { return function(static_cast<P&&>(args)...); }
};
template <class T, class R, class... P>
StaticCall<T, R, P...> static_call(R (*function)(P...)) {
  return {function};
}

/// Calls a method with only its first arguments, so that the compiler supplies the others.
template <class T, info method, class R, class... P>
struct ShorterCall {
  R operator()(T& object, P... args) const { return object.[:method:](static_cast<P&&>(args)...); }
  /// A default that is bound to a reference lasts only for the statement that makes the call.
  R operator()(T& object, P... args) const
    requires Returns<R>::coroutine
  {
    co_return co_await object.[:method:](static_cast<P&&>(args)...);
  }

  static void thunk(const void* /*callable*/, Invocation& invocation) {
    static const ShorterCall call;
    Thunks<T, ShorterCall, R, Types<P...>, std::index_sequence_for<P...>>::thunk(&call, invocation);
  }
};

/// For a method of which the last parameters have C++ default arguments. Reflection cannot read
/// those, so the decoder notes what was omitted, and the call then leaves it out too. `Shorter` has
/// a call for each number of arguments short of all; `fillable` is as in `count_given`.
template <class T, class F, class R, class Parameters, std::uint64_t fillable, class... Shorter>
struct WithDefaults;
template <class T, class F, class R, class... P, std::uint64_t fillable, class... Shorter>
struct WithDefaults<T, F, R, Types<P...>, fillable, Shorter...> {
  static constexpr std::size_t count = sizeof...(P);
  static constexpr std::size_t least = count - sizeof...(Shorter);

  static void thunk(const void* callable, Invocation& invocation) {
    if (const auto omitted = as<std::uint64_t>(invocation.slots[count])) {
      static constexpr Thunk shorter[] = {&Shorter::thunk...};
      if (const std::size_t given = count_given(count, omitted, fillable); given < count) {
        return shorter[given - least](callable, invocation);
      }
    }
    Thunks<T, F, R, Types<P...>, std::index_sequence_for<P...>>::thunk(callable, invocation);
  }
};

template <class T, info method>
auto callable_for() {
  if constexpr (meta::is_static_member(method)) {
    return static_call<T>(&[:method:]);
  } else {
    return &[:method:];
  }
}

template <class T, info method, const char* name, class Args, class Annotated, class Defaults>
struct MethodOf;
template <class T, info method, const char* name, class... Args, auto... notes, class... Defaults>
struct MethodOf<T, method, name, Types<Args...>, Notes<notes...>, Types<Defaults...>> {
  static void add_to(Class<T>& methods) {
    methods.def(name, callable_for<T, method>(), Args::make()..., as_extra(notes)...,
                CompilersDefaults{Defaults::least, &Defaults::thunk}...);
  }
};

template <class T, info member, const char* name, class Annotated>
struct PropertyOf;
template <class T, info member, const char* name, auto... notes>
struct PropertyOf<T, member, name, Notes<notes...>> {
  static void add_to(Class<T>& methods) {
    constexpr auto pointer = &[:member:];
    if constexpr ((std::is_same_v<std::remove_const_t<decltype(notes)>, ReadOnly> || ...)) {
      const auto get = [](const T& object) -> const auto& { return object.*pointer; };
      methods.property(name, get, as_extra(notes)...);
    } else {
      methods.property(name, pointer, as_extra(notes)...);
    }
  }
};

}  // namespace byname::detail::reflecting
