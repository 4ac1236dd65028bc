#pragma once

#include <byname/reflection/method.hpp>
#include <byname/reflection/type_of.hpp>

// From a C++ callable to its thunk. With local_thunk.hpp, it is all the code that a signature
// costs.

namespace byname::detail {

/// A callable's result and its parameters, with the object of a member function left out.
template <class F>
struct CallableTraits {};
template <class R, class... P, bool nothrow>
struct CallableTraits<R (*)(P...) noexcept(nothrow)> {
  using Returned = R;
  using Parameters = Types<P...>;
};
template <class R, class C, class... P, bool nothrow>
struct CallableTraits<R (C::*)(P...) noexcept(nothrow)> : CallableTraits<R (*)(P...)> {};
template <class R, class C, class... P, bool nothrow>
struct CallableTraits<R (C::*)(P...) const noexcept(nothrow)> : CallableTraits<R (*)(P...)> {};
template <class R, class C, class... P, bool nothrow>
struct CallableTraits<R (C::*)(P...) & noexcept(nothrow)> : CallableTraits<R (*)(P...)> {};
template <class R, class C, class... P, bool nothrow>
struct CallableTraits<R (C::*)(P...) const & noexcept(nothrow)> : CallableTraits<R (*)(P...)> {};
template <class F>
  requires requires { &F::operator(); }
struct CallableTraits<F> : CallableTraits<decltype(&F::operator())> {};

/// Parameter types that take no `arg`. async.hpp adds `Sink` and `Source`.
template <class T>
struct Special {
  static constexpr Use use = Use::in;
  using Item = T;
};
template <>
struct Special<Context> {
  static constexpr Use use = Use::context;
  using Item = void;
};
template <class T>
struct Special<Writer<T>> {
  static constexpr Use use = Use::writer;
  using Item = T;
};

/// A pointer to one value that a method may fill. One to `char` or `void` leads to a buffer.
template <class T>
concept PointerToOne = std::is_pointer_v<T> && !std::is_function_v<std::remove_pointer_t<T>> &&
                       !OneOf<std::remove_cv_t<std::remove_pointer_t<T>>, char, void>;

/// The text of the argument at `position`. Throws `RefusedArgument` if a NUL would cut it short.
const char* c_string_argument(const std::string& text, std::size_t position);

template <class P>
struct ParameterTraits {
  using Bare = std::remove_cvref_t<P>;
  static constexpr bool is_mutable_reference = std::is_same_v<P, Bare&>;
  static constexpr bool by_pointer = PointerToOne<Bare> && !is_mutable_reference;
  static constexpr bool is_c_string = std::is_same_v<Bare, const char*> && !is_mutable_reference;
  /// What its slot holds. A C string needs a terminator, which the bytes of a request lack.
  using Plain = std::conditional_t<
      is_c_string, std::string,
      std::conditional_t<by_pointer, std::remove_cv_t<std::remove_pointer_t<Bare>>, Bare>>;
  using Item = typename Special<Plain>::Item;
  static constexpr Use use = Special<Plain>::use;
  static constexpr bool needs_marking = use == Use::in && (by_pointer || is_mutable_reference);
  static constexpr bool only_read =
      use == Use::in && !needs_marking && !is_c_string &&
      (std::is_same_v<P, const Plain&> ||
       (std::is_trivially_copyable_v<P> && std::is_copy_constructible_v<P>));

  static decltype(auto) fetch(Invocation& invocation, std::size_t position) {
    [[maybe_unused]] void* const slot = invocation.slots[position];
    if constexpr (use == Use::context) {
      return static_cast<Context&>(*invocation.context);
    } else if constexpr (use != Use::in) {
      return *::new (slot) Plain(*invocation.stream);
    } else if constexpr (is_c_string) {
      return c_string_argument(as<std::string>(slot), position);
    } else if constexpr (by_pointer) {
      return static_cast<Plain*>(slot);
    } else {
      return static_cast<P&&>(*static_cast<Plain*>(slot));
    }
  }
};

template <class R>
concept Hooked = requires(const R& result) { ResultHook<R>::status(result); };

/// How a result reaches its slot. async.hpp adds coroutines.
template <class R>
struct Returns {
  using Value = std::remove_cvref_t<R>;
  static constexpr bool coroutine = false;
  static constexpr bool plain =
      std::is_void_v<R> || (!std::is_reference_v<R> && std::is_move_assignable_v<Value>);

  template <class V>
  static void store(V&& value, Invocation& invocation) {
    if constexpr (std::is_reference_v<R>) refuse_derived(value);
    if constexpr (std::is_lvalue_reference_v<R>) {
      invocation.result = const_cast<Value*>(std::addressof(value));
    } else {
      static_assert(std::is_assignable_v<Value&, V>,
                    "byname: this result cannot be assigned; return a reference to it, or "
                    "specialise byname::Convert for it");
      *static_cast<Value*>(invocation.result) = std::forward<V>(value);
    }
  }
};

/// A converted result for which no slot of its own type can be made, or assigned.
template <class R, class Bare = std::remove_cvref_t<R>>
concept NeedsHolding =
    Converted<Bare> && !Hooked<Bare> && !ObjectType<Bare> &&
    !(HasInitialValue<Bare> && (std::is_lvalue_reference_v<R> || std::is_move_assignable_v<Bare>));

template <NeedsHolding R>
struct Returns<R> {
  using Bare = std::remove_cvref_t<R>;
  using Value = Held<std::conditional_t<std::is_reference_v<R>, const Bare*, std::optional<Bare>>>;
  static constexpr bool coroutine = false;
  static constexpr bool plain = false;

  template <class V>
  static void store(V&& value, Invocation& invocation) {
    if constexpr (std::is_reference_v<R>) {
      as<Value>(invocation.result).holder = std::addressof(value);
    } else {
      as<Value>(invocation.result).holder.emplace(std::forward<V>(value));
    }
  }
};

template <class R>
auto unwrap(R& result) {
  if constexpr (requires { ResultHook<R>::value(std::move(result)); }) {
    return ResultHook<R>::value(std::move(result));
  }
}

template <class R>
  requires Hooked<std::remove_cvref_t<R>>
struct Returns<R> {
  using Wrapped = std::remove_cvref_t<R>;
  using Unwrapped = Returns<decltype(unwrap(std::declval<Wrapped&>()))>;
  using Value = typename Unwrapped::Value;
  static constexpr bool coroutine = false;
  static constexpr bool plain = false;

  static void store(Wrapped result, Invocation& invocation) {  // NOLINT(performance-*): may move
    invocation.status = ResultHook<Wrapped>::status(result);
    if constexpr (!std::is_void_v<Value>) {
      if (invocation.status.ok()) Unwrapped::store(unwrap(result), invocation);
    }
  }
};

/// Calls `F` on a `T`, or alone if `T` is void.
template <class T, class F, class R, class Parameters, class Indices>
struct Thunks;

template <class T, class F, class R, class... P, std::size_t... I>
struct Thunks<T, F, R, Types<P...>, std::index_sequence<I...>> {
  template <class... A>
  static R call(const void* callable, [[maybe_unused]] void* object, A... args) {
    F& function = *static_cast<F*>(const_cast<void*>(callable));
    if constexpr (std::is_void_v<T>) {
      return function(static_cast<A&&>(args)...);
    } else if constexpr (std::is_member_function_pointer_v<F>) {
      return (static_cast<T*>(object)->*function)(static_cast<A&&>(args)...);
    } else {
      return function(*static_cast<T*>(object), static_cast<A&&>(args)...);
    }
  }

  static void thunk(const void* callable, Invocation& invocation) {
    constexpr auto invoke = &call<decltype(ParameterTraits<P>::fetch(invocation, I))...>;
    if constexpr (std::is_void_v<R>) {
      invoke(callable, invocation.object, ParameterTraits<P>::fetch(invocation, I)...);
    } else {
      Returns<R>::store(
          invoke(callable, invocation.object, ParameterTraits<P>::fetch(invocation, I)...),
          invocation);
    }
  }
};

}  // namespace byname::detail
