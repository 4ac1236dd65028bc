#pragma once

#include <byname/byname.hpp>

namespace demo {

void expose_calculator(byname::Registry& registry);
void expose_store(byname::Registry& registry);
void expose_contacts(byname::Registry& registry);

}  // namespace demo
