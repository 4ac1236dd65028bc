#pragma once

#include <byname/dispatch.hpp>

namespace objects {

void expose_services(byname::Registry& registry);
/// A service with only `make`, to expose with a turn of some kind.
byname::Functions one_maker();
/// Whether no object is left, and none was ever used by two threads at once.
bool all_is_well();

}  // namespace objects
