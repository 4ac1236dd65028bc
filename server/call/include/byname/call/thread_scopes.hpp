#pragma once

#include <byname/reflection/context.hpp>

namespace byname::detail {

/// What a call's interceptors gave to `Context::add_thread_scope`, as a list from the latest back.
struct ThreadScopes {
  /// Enters each on this thread, earliest first, until the result is dropped. One that throws is
  /// logged and passed over, since a coroutine that is not resumed never ends.
  std::shared_ptr<void> enter_all() const;

  std::shared_ptr<const ThreadScopes> earlier;
  Context::ThreadScope enter;
};

}  // namespace byname::detail
