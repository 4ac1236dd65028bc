#pragma once

#include <byname/reflection/detail/thunk.hpp>

// How a thunk passes objects and callbacks to a method, and takes an object from it.

namespace byname::detail {

/// The class, perhaps const, of the object that a parameter takes.
template <class P, class Bare = std::remove_cvref_t<P>>
struct ObjectTakenBy {};
template <class P, ObjectType T>
struct ObjectTakenBy<P, T> {
  using Target = std::conditional_t<std::is_same_v<P, T&>, T, const T>;
  static constexpr bool may_be_null = false;
  static Target& from(std::shared_ptr<Target>& slot) { return *slot; }
};
template <class P, ObjectType T>
  requires(!std::is_same_v<P, T*&>)
struct ObjectTakenBy<P, T*> {
  using Target = T;
  static constexpr bool may_be_null = true;
  static T* from(std::shared_ptr<T>& slot) { return slot.get(); }
};
template <class P, ObjectType T>
  requires(!std::is_same_v<P, std::shared_ptr<T>&>)
struct ObjectTakenBy<P, std::shared_ptr<T>> {
  using Target = T;
  static constexpr bool may_be_null = true;
  static std::shared_ptr<T>&& from(std::shared_ptr<T>& slot) { return std::move(slot); }
};

template <class P>
concept TakesObject = requires { typename ObjectTakenBy<P>::Target; };

template <class Slot>
struct SlotTraits {
  using Plain = Slot;
  using Item = Slot;
  static constexpr Use use = Use::in;
  static constexpr bool needs_marking = false;
  static constexpr bool only_read = false;
};

template <TakesObject P>
struct ParameterTraits<P> : SlotTraits<Reference<typename ObjectTakenBy<P>::Target>> {
  using Target = typename ObjectTakenBy<P>::Target;
  static decltype(auto) fetch(Invocation& invocation, std::size_t position) {
    return ObjectTakenBy<P>::from(as<Reference<Target>>(invocation.slots[position]).pointer);
  }
};

template <class P>
  requires is_instance<std::remove_cvref_t<P>, std::function>
struct ParameterTraits<P> : SlotTraits<boost::mp11::mp_rename<std::remove_cvref_t<P>, Callback>> {
  static P&& fetch(Invocation& invocation, std::size_t position) {
    using Slot = boost::mp11::mp_rename<std::remove_cvref_t<P>, Callback>;
    return static_cast<P&&>(as<Slot>(invocation.slots[position]).function);
  }
};

template <class R>
  requires ObjectType<std::remove_reference_t<R>>
struct Returns<R> {
  using Bare = std::remove_cvref_t<R>;
  using Value = std::conditional_t<std::is_lvalue_reference_v<R>,
                                   Borrowed<std::remove_reference_t<R>>, Reference<Bare>>;
  static constexpr bool coroutine = false;
  static constexpr bool plain = false;

  template <class V>
  static void store(V&& value, Invocation& invocation) {
    if constexpr (std::is_lvalue_reference_v<R>) {
      as<Value>(invocation.result).object = std::addressof(value);
    } else {
      as<Value>(invocation.result).pointer = std::make_shared<Bare>(std::forward<V>(value));
    }
  }
};

}  // namespace byname::detail
