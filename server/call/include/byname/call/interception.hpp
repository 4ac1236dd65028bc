#pragma once

#include <byname/server/hooks.hpp>
#include <span>

namespace byname::detail {

/// One call's way through the program's interceptors. They never run beside its method, so they
/// share its context without a lock.
class Interception {
 public:
  /// Runs each `before` in order, up to the first that refuses.
  Status before(std::span<const Interceptor> interceptors, Context& call, Value arguments);
  /// On the lane: the caller has been given this, and the method may still be running.
  void note_failure(const Status& reported) { reported_ = reported; }
  /// On the lane: runs each `after` that is owed, with the noted failure or else with `outcome`.
  void after(Context& call, const Status& outcome) {
    if (!entered_.empty()) [[unlikely]] {
      unwind(call, reported_.ok() ? outcome : reported_);
    }
  }

 private:
  void unwind(Context& call, const Status& outcome);

  std::span<const Interceptor> entered_;
  Status reported_;
};

/// Logs the exception that is being handled, for the program's code whose failure no caller can be
/// told of.
void log_hook_exception(std::string_view hook);

}  // namespace byname::detail
