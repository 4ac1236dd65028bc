#pragma once

#include <byname/dispatch/detail/method_table.hpp>

namespace byname::detail {

/// Adds the parameter `self`, unless `receiver` is null.
Method with_self(Method method, const ObjectClass* receiver);

/// Throws `std::invalid_argument` if the method's objects or callbacks cannot travel safely.
ObjectUse object_use(const Method& method, const Signature& signature, const ObjectClass* receiver);

}  // namespace byname::detail
