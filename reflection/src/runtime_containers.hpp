#pragma once

#include <byname/reflection/type.hpp>

namespace byname::detail {

/// Gives `data`, whose element (and key) types are set, the storage of a list or a map.
void make_runtime_list(TypeData& data);
void make_runtime_map(TypeData& data);

}  // namespace byname::detail
