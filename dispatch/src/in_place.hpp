#pragma once

#include <byname/dispatch/binding.hpp>

namespace byname::detail {

/// How `call_in_place` is to call this method. The plan may point at the binding.
Binding::InPlace plan_in_place(const Binding& binding);

}  // namespace byname::detail
