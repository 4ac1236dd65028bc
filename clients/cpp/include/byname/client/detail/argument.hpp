#pragma once

#include <byname/client/detail/callback.hpp>
#include <byname/client/json.hpp>
#include <byname/client/options.hpp>
#include <byname/reflection/detail/slicing.hpp>
#include <byname/reflection/extras.hpp>
#include <byname/reflection/type_of.hpp>

namespace byname {

class Remote;
template <class R>
class Future;

}  // namespace byname

namespace byname::detail::remote {

/// Borrows one of the caller's arguments for as long as it takes to encode it.
class Argument {
 public:
  /// `value` is null to say only what type an argument will have.
  explicit Argument(Type type, const void* value = nullptr) : type_(type), value_(value) {}

  /// Says only what a `T` travels as. `std::nullopt` is void, and leaves its argument out.
  template <class T>
  static Argument like() {
    if constexpr (is_c_string<T>) {
      return Argument(type_of<std::string_view>());
    } else if constexpr (Callable<T>) {
      using Adapted = CallbackFor<T>;
      Argument argument(type_of<typename Adapted::Values>());
      argument.callback_result_ = type_of<typename Adapted::Returned>();
      argument.copy_callback_ = &Adapted::template copy<T>;
      return argument;
    } else {
      return Argument(type_of<std::conditional_t<std::is_same_v<T, std::nullopt_t>, void, T>>());
    }
  }

  template <class T>
  static Argument of(const T& value) {
    Argument argument = like<T>();
    if constexpr (is_c_string<T>) {
      const char* const text = value;
      if (text == nullptr) throw Error(Code::invalid_argument, "an argument is a null string");
      argument.text_ = text;
    } else if constexpr (std::is_function_v<T>) {
      argument.value_ = reinterpret_cast<const void*>(&value);
    } else {
      if constexpr (!Callable<T>) refuse_derived(value);
      argument.value_ = std::addressof(value);
    }
    return argument;
  }

  template <std::same_as<Remote> R>
  static Argument of(const Future<R>& pending) {
    return of(*pending);
  }

  template <class T>
  static Argument of(const Arg<Use::in, T>& named) {
    static_assert(!std::is_same_v<T, NoDefault>, "byname: write arg(\"name\") = value");
    Argument argument = of(named.default_value);
    argument.name_ = named.options.name;
    return argument;
  }

  /// For a callback, a tuple of its parameters.
  Type type() const { return type_; }
  /// False if it says only a type. Text that was given as a pointer has none either.
  bool has_value() const { return value_ != nullptr; }
  const void* address() const { return value_ != nullptr ? value_ : &text_; }
  /// Empty for an argument given by position.
  std::string_view name() const { return name_; }

  /// No type unless this is a callback.
  Type callback_result() const { return callback_result_; }
  /// Null unless this is a callback that holds a function.
  std::shared_ptr<AnyCallback> copy_callback() const {
    return copy_callback_ != nullptr ? copy_callback_(value_) : nullptr;
  }

 private:
  template <class T>
  static constexpr bool is_c_string = OneOf<std::decay_t<T>, char*, const char*>;

  Type type_;
  const void* value_ = nullptr;
  std::string_view text_;
  std::string_view name_;
  Type callback_result_;
  std::shared_ptr<AnyCallback> (*copy_callback_)(const void*) = nullptr;
};

using Arguments = std::span<const Argument>;
using ArgumentList = std::initializer_list<Argument>;

}  // namespace byname::detail::remote
