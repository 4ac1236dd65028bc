#include <byname/call/interception.hpp>
#include <byname/call/thread_scopes.hpp>

namespace byname::detail {

std::shared_ptr<void> ThreadScopes::enter_all() const {
  // A pair's second member is destroyed first.
  using Nested = std::pair<std::shared_ptr<void>, std::shared_ptr<void>>;
  std::shared_ptr<void> outer = earlier ? earlier->enter_all() : nullptr;
  try {
    return outer ? std::make_shared<Nested>(outer, enter()) : enter();
  } catch (...) {
    log_hook_exception("a thread scope");
    return outer;
  }
}

}  // namespace byname::detail
