#pragma once

#include <memory>
#include <type_traits>
#include <utility>

namespace byname {

template <class Signature>
class FunctionRef;

/// Borrows a callable for the length of a call. Never allocates.
template <class R, class... Args>
class FunctionRef<R(Args...)> {
 public:
  template <class F>
    requires(!std::is_same_v<std::remove_cvref_t<F>, FunctionRef> &&
             std::is_invocable_r_v<R, const F&, Args...>)
  FunctionRef(const F& callable)
      : callable_(std::addressof(callable)), call_([](const void* target, Args... args) -> R {
          return (*static_cast<const F*>(target))(std::forward<Args>(args)...);
        }) {}

  R operator()(Args... args) const { return call_(callable_, std::forward<Args>(args)...); }

 private:
  const void* callable_;
  R (*call_)(const void*, Args...);
};

}  // namespace byname
