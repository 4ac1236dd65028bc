#pragma once

namespace byname {
namespace detail {

template <class... Args>
struct Overload {
  template <class R, bool nothrow>
  constexpr auto operator()(R (*function)(Args...) noexcept(nothrow)) const {
    return function;
  }
  template <class R, class T, bool nothrow>
  constexpr auto operator()(R (T::*method)(Args...) noexcept(nothrow)) const {
    return method;
  }
  template <class R, class T, bool nothrow>
  constexpr auto operator()(R (T::*method)(Args...) & noexcept(nothrow)) const {
    return method;
  }
  /// `volatile` makes these the worse match where a non-const method has the same parameters.
  template <class R, class T, bool nothrow>
  constexpr auto operator()(R (T::*method)(Args...) const noexcept(nothrow)) const volatile {
    return method;
  }
  template <class R, class T, bool nothrow>
  constexpr auto operator()(R (T::*method)(Args...) const& noexcept(nothrow)) const volatile {
    return method;
  }
};

}  // namespace detail

/// Picks the function with these parameters: `overload<int>(&Store::get)`. Of a const and a
/// non-const method that both have them, it picks the non-const one, as a call would.
template <class... Args>
inline constexpr detail::Overload<Args...> overload{};

}  // namespace byname
