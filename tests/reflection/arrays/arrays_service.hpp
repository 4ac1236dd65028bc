#pragma once

namespace byname {
class Registry;
}

/// Exposes t.Arrays, t.Eigen, t.Json and t.Shapes.
void expose_arrays_services(byname::Registry& registry);
