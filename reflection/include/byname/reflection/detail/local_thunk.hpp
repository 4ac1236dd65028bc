#pragma once

#include <byname/reflection/detail/thunk.hpp>

// Thunks for calls in process, which use the caller's own values and so need no frame.

namespace byname::detail {

/// The standard traits also say yes for a struct that holds a vector of `unique_ptr`, whose copy
/// then does not compile.
template <class T>
inline constexpr bool surely_copyable =
    std::is_trivially_copyable_v<T> && std::is_copy_constructible_v<T> &&
    std::is_copy_assignable_v<T>;
template <>
inline constexpr bool surely_copyable<std::string> = true;
template <class T>
inline constexpr bool surely_copyable<std::vector<T>> = surely_copyable<T>;
template <class T>
inline constexpr bool surely_copyable<std::optional<T>> = surely_copyable<T>;

/// A parameter that leaves the caller's value alone, by reading it or by taking a copy.
template <class P, class Traits = ParameterTraits<P>>
concept ReadsOrCopies =
    Traits::only_read ||
    (Traits::use == Use::in && std::is_same_v<P, typename Traits::Plain> && surely_copyable<P>);

template <class P, class Traits = ParameterTraits<P>>
concept TakesCallersValue =
    ReadsOrCopies<P> || Traits::use == Use::context || Traits::needs_marking || Traits::is_c_string;

template <class R, class Bare = std::remove_cvref_t<R>>
concept CopiedFromReference =
    std::is_lvalue_reference_v<R> && !Converted<Bare> && !Hooked<Bare> &&
    std::is_same_v<typename Returns<R>::Value, Bare> && surely_copyable<Bare>;

template <class R>
concept FillsCallersValue =
    Returns<R>::plain || Returns<R>::Unwrapped::plain || CopiedFromReference<R>;

/// How `Method::direct` takes a parameter.
template <class P>
using Passed = std::conditional_t<std::is_scalar_v<std::remove_cvref_t<P>>, std::remove_cvref_t<P>,
                                  const std::remove_cvref_t<P>&>;
template <class R, class... P>
using Direct = R(const void* callable, void* object, Passed<P>...);

template <std::size_t>
using Address = void*;
/// It takes an address for each C++ parameter, a `Context` included.
template <std::size_t... I>
using ByAddress = Status(const void* callable, void* object, void* result, Address<I>...);

template <class Code>
struct LocalThunk;

template <class T, class F, class R, class... P, std::size_t... I>
struct LocalThunk<Thunks<T, F, R, Types<P...>, std::index_sequence<I...>>> {
  using Code = Thunks<T, F, R, Types<P...>, std::index_sequence<I...>>;

  template <class Parameter>
  static decltype(auto) fetch(Invocation& invocation, std::size_t position) {
    const void* const value = invocation.slots[position];
    if constexpr (ReadsOrCopies<Parameter>) {
      return as<std::remove_cvref_t<Parameter>>(value);
    } else if constexpr (ParameterTraits<Parameter>::use == Use::context) {
      return as<Context>(const_cast<void*>(value));
    } else {
      return ParameterTraits<Parameter>::fetch(invocation, position);
    }
  }

  static Status by_address(const void* callable, void* object, void* result, Address<I>... args) {
    const std::array<void*, sizeof...(I)> slots{args...};
    Invocation invocation;
    invocation.slots = slots.data();
    invocation.result = result;
    constexpr auto invoke = &Code::template call<decltype(fetch<P>(invocation, I))...>;
    if constexpr (std::is_void_v<R>) {
      invoke(callable, object, fetch<P>(invocation, I)...);
    } else {
      Returns<R>::store(invoke(callable, object, fetch<P>(invocation, I)...), invocation);
    }
    if constexpr (CopiedFromReference<R>) {
      using Value = typename Returns<R>::Value;
      as<Value>(result) = as<Value>(invocation.result);
    }
    return std::move(invocation.status);
  }
};

}  // namespace byname::detail
