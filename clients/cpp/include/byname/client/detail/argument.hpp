#pragma once

#include <byname/client/json.hpp>
#include <byname/client/options.hpp>
#include <byname/reflection/detail/slicing.hpp>
#include <byname/reflection/extras.hpp>
#include <byname/reflection/type_of.hpp>

namespace byname::detail::remote {

// The transport has a class of the same name.
using byname::Metadata;

/// Borrows one of the caller's arguments for as long as it takes to encode it.
class Argument {
 public:
  /// Says only what type an argument will have.
  explicit Argument(Type type) : type_(type) {}

  template <class T>
  static Argument of(const T& value) {
    Argument argument(type_for<T>());
    if constexpr (is_c_string<T>) {
      const char* const text = value;
      if (text == nullptr) throw Error(Code::invalid_argument, "an argument is a null string");
      argument.text_ = text;
    } else {
      refuse_derived(value);
      argument.value_ = std::addressof(value);
    }
    return argument;
  }

  template <class T>
  static Argument of(const Arg<Use::in, T>& named) {
    static_assert(!std::is_same_v<T, NoDefault>, "byname: write arg(\"name\") = value");
    Argument argument = of(named.default_value);
    argument.name_ = named.options.name;
    return argument;
  }

  /// The type that a `T` travels as. `std::nullopt` is void, and leaves its argument out.
  template <class T>
  static Type type_for() {
    if constexpr (is_c_string<T>) {
      return type_of<std::string_view>();
    } else {
      return type_of<std::conditional_t<std::is_same_v<T, std::nullopt_t>, void, T>>();
    }
  }

  Type type() const { return type_; }
  const void* address() const { return value_ != nullptr ? value_ : &text_; }
  /// Empty for an argument given by position.
  std::string_view name() const { return name_; }

 private:
  template <class T>
  static constexpr bool is_c_string = OneOf<std::decay_t<T>, char*, const char*>;

  Type type_;
  const void* value_ = nullptr;
  std::string_view text_;
  std::string_view name_;
};

using Arguments = std::initializer_list<Argument>;

}  // namespace byname::detail::remote
