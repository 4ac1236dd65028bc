#pragma once

#include <byname/dispatch/detail/binding.hpp>

namespace byname::detail {

/// The turn of the object that `instance` overlaps, under any name in any registry; or else
/// `chosen`, or a new one. The object counts as exposed while the returned pointer is kept. Throws
/// `std::invalid_argument` if it has a turn other than `chosen`.
std::shared_ptr<TurnQueue> turn_for(const Instance& instance, std::shared_ptr<TurnQueue> chosen);

}  // namespace byname::detail
