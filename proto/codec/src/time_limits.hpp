#pragma once

#include <byname/reflection/type.hpp>

namespace byname::detail {

/// What a timestamp or duration type holds: `a duration from -128s to 127s, in steps of 1 s`.
std::string time_limits(Type time);

/// `, in steps of 1/1000 s`; nothing for a type that holds every nanosecond.
std::string time_steps(Type time);

}  // namespace byname::detail
