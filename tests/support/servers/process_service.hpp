#pragma once

#include <byname/byname.hpp>

/// ops.Process and ops.Pinned, whose methods use what the process gives them: stack, processors,
/// children and the registry.
void expose_process(byname::Registry& registry);
