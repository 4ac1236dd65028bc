#pragma once

#include <byname/reflection/type_of.hpp>
#include <functional>

namespace byname::detail::remote {

/// A function of the caller's, which the server may call.
class AnyCallback {
 public:
  virtual ~AnyCallback() = default;
  /// `fill` is given a tuple of the parameters, and `give` the result unless that is void.
  virtual void run(FunctionRef<void(void*)> fill, FunctionRef<void(const void*)> give) = 0;
};

template <class Function>
class StoredCallback;

template <class R, class... Parameters>
class StoredCallback<std::function<R(Parameters...)>> final : public AnyCallback {
 public:
  using Function = std::function<R(Parameters...)>;
  using Values = std::tuple<std::remove_cvref_t<Parameters>...>;
  using Returned = std::remove_cvref_t<R>;

  explicit StoredCallback(Function function) : function_(std::move(function)) {}

  /// Null if the `T` at `address` holds no function.
  template <class T>
  static std::shared_ptr<AnyCallback> copy(const void* address) {
    Function function = std::as_const(*reinterpret_cast<T*>(const_cast<void*>(address)));
    return function ? std::make_shared<StoredCallback>(std::move(function)) : nullptr;
  }

  void run(FunctionRef<void(void*)> fill,
           [[maybe_unused]] FunctionRef<void(const void*)> give) override {
    auto values = initial_value<Values>();
    fill(&values);
    const auto call = [this](auto&... value) -> R {
      return function_(std::forward<Parameters>(value)...);
    };
    if constexpr (std::is_void_v<R>) {
      std::apply(call, values);
    } else {
      const Returned& result = std::apply(call, values);
      give(std::addressof(result));
    }
  }

 private:
  Function function_;
};

/// Something with one signature, which is not a value that could travel.
template <class T>
concept Callable = (is_instance<T, std::function> || family_of<T> == Family::unlisted) &&
                   requires(const T& callable) { std::function{callable}; };

template <Callable T>
using CallbackFor = StoredCallback<decltype(std::function{std::declval<const T&>()})>;

}  // namespace byname::detail::remote
