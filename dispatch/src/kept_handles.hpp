#pragma once

#include <byname/dispatch/handle_cache.hpp>

// The handles that each thread keeps for in-process calls by name. A method found here stays valid
// until the thread next looks one up, or for as long as a call on it is in flight.

namespace byname::detail {

/// Null until this thread first looks a name up.
inline constinit thread_local HandleCache<const Binding>* kept_handles = nullptr;

/// Null if this thread has not kept the name.
inline const Binding* find_kept(const Catalog& catalog, std::string_view name) {
  if (kept_handles == nullptr || !kept_handles->is_current(catalog)) return nullptr;
  const auto* found = kept_handles->find(name);
  return found != nullptr ? found->get() : nullptr;
}

/// Counts as a lookup or a miss. Null if there is no such method.
const Binding* look_up_and_keep(const Catalog& catalog, std::string_view name);

}  // namespace byname::detail
