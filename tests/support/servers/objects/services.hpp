#pragma once

namespace byname {
class Registry;
}

namespace objects {

void expose_services(byname::Registry& registry);
/// Whether no object is left, and none was ever used by two threads at once.
bool all_is_well();

}  // namespace objects
