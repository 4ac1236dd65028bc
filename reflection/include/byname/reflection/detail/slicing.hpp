#pragma once

#include <byname/reflection/detail/references.hpp>
#include <typeinfo>

namespace byname::detail {

[[noreturn]] void throw_sliced(const std::type_info& actual, const std::type_info& declared);

/// Throws `Error` if `value` is the base of a larger object, whose own members would be lost. A
/// conversion is given the whole object, and so is trusted with it.
template <class T>
void refuse_derived([[maybe_unused]] const T& value) {
  if constexpr (std::is_polymorphic_v<T> && !Converted<T>) {
    if (typeid(value) != typeid(T)) throw_sliced(typeid(value), typeid(T));
  }
}

}  // namespace byname::detail
