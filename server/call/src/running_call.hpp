#pragma once

#include <byname/reflection/function_ref.hpp>
#include <utility>

namespace byname::detail {

class Call;

/// Marks this thread as within a call's method, for a scope. A thread that waits for a callback may
/// be within several. A coroutine's steps after its first are not marked.
class RunningCall {
 public:
  /// Null hides those that the thread is within.
  explicit RunningCall(Call* call) : call_(call), outer_(std::exchange(innermost_mark, this)) {}
  RunningCall(const RunningCall&) = delete;
  RunningCall& operator=(const RunningCall&) = delete;
  ~RunningCall() { innermost_mark = outer_; }

  static Call* innermost() { return innermost_mark != nullptr ? innermost_mark->call_ : nullptr; }
  static bool any(FunctionRef<bool(const Call&)> matches) {
    for (const RunningCall* mark = innermost_mark; mark != nullptr && mark->call_ != nullptr;
         mark = mark->outer_) {
      if (matches(*mark->call_)) return true;
    }
    return false;
  }

 private:
  static inline constinit thread_local const RunningCall* innermost_mark = nullptr;

  Call* const call_;
  const RunningCall* const outer_;
};

}  // namespace byname::detail
