#pragma once

#include <byname/reflection/method.hpp>
#include <byname/reflection/type_of.hpp>

// From a C++ callable to its thunk. This is all the code that each signature costs.

namespace byname::detail {

template <class... T>
struct Types {};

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

template <class P>
struct ParameterTraits {
  using Plain = std::remove_cv_t<std::remove_pointer_t<std::remove_cvref_t<P>>>;
  using Item = typename Special<Plain>::Item;
  static constexpr Use use = Special<Plain>::use;
  static constexpr bool needs_marking =
      use == Use::in && (std::is_pointer_v<std::remove_cvref_t<P>> || std::is_same_v<P, Plain&>);
  static constexpr bool only_read =
      use == Use::in && !needs_marking &&
      (std::is_same_v<P, const Plain&> ||
       (std::is_trivially_copyable_v<P> && std::is_copy_constructible_v<P>));

  static decltype(auto) fetch(void* slot, Invocation& invocation) {
    if constexpr (use == Use::context) {
      return static_cast<Context&>(*invocation.context);
    } else if constexpr (use != Use::in) {
      return *::new (slot) Plain(*invocation.stream);
    } else if constexpr (std::is_pointer_v<std::remove_cvref_t<P>>) {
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
  static constexpr bool plain = !std::is_reference_v<R>;

  template <class V>
  static void store(V&& value, Invocation& invocation) {
    if constexpr (std::is_lvalue_reference_v<R>) {
      invocation.result = const_cast<Value*>(std::addressof(value));
    } else {
      *static_cast<Value*>(invocation.result) = std::forward<V>(value);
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
  using Value = decltype(unwrap(std::declval<Wrapped&>()));
  static constexpr bool coroutine = false;
  static constexpr bool plain = false;

  static void store(Wrapped result, Invocation& invocation) {  // NOLINT(performance-*): may move
    invocation.status = ResultHook<Wrapped>::status(result);
    if constexpr (!std::is_void_v<Value>) {
      if (invocation.status.ok()) *static_cast<Value*>(invocation.result) = unwrap(result);
    }
  }
};

/// How `Method::direct` takes a parameter.
template <class P>
using Passed = std::conditional_t<std::is_scalar_v<std::remove_cvref_t<P>>, std::remove_cvref_t<P>,
                                  const std::remove_cvref_t<P>&>;
template <class R, class... P>
using Direct = R(const void* callable, void* object, Passed<P>...);
template <std::size_t>
using Address = const void*;
template <std::size_t... I>
using ByAddress = void(const void* callable, void* object, void* result, Address<I>...);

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

  static void by_address(const void* callable, void* object, [[maybe_unused]] void* result,
                         Address<I>... args) {
    constexpr auto invoke = &call<const std::remove_cvref_t<P>&...>;
    if constexpr (std::is_void_v<R>) {
      invoke(callable, object, as<std::remove_cvref_t<P>>(args)...);
    } else {
      as<std::remove_cv_t<R>>(result) =
          invoke(callable, object, as<std::remove_cvref_t<P>>(args)...);
    }
  }

  static void thunk(const void* callable, Invocation& invocation) {
    constexpr auto invoke = &call<decltype(ParameterTraits<P>::fetch(nullptr, invocation))...>;
    if constexpr (std::is_void_v<R>) {
      invoke(callable, invocation.object,
             ParameterTraits<P>::fetch(invocation.slots[I], invocation)...);
    } else {
      Returns<R>::store(invoke(callable, invocation.object,
                               ParameterTraits<P>::fetch(invocation.slots[I], invocation)...),
                        invocation);
    }
  }
};

}  // namespace byname::detail
