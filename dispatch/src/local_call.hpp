#pragma once

#include <byname/dispatch/binding.hpp>
#include <byname/dispatch/thread_state.hpp>
#include <byname/reflection/value.hpp>

// In-process calls with `Value`s.

namespace byname::detail {

/// Checks the values, fills in defaults and copies in a frame, and takes the turn.
Status call_through_frame(const Binding& binding, std::span<const Value> arguments, Value result);

/// Runs the thunk and leaves the result where `invocation.result` pointed.
inline void invoke_into(const Binding& binding, Invocation& invocation) {
  void* const wanted = invocation.result;
  binding.method.thunk(binding.callable, invocation);
  if (invocation.result != wanted) copy_value(binding.method.result, wanted, invocation.result);
}

/// Calls the method, unless it is withdrawn; then it returns what `if_withdrawn` does.
template <class IfWithdrawn>
[[gnu::always_inline]] inline Status call_locally(ThreadState& thread, const Binding& binding,
                                                  std::span<const Value> arguments, Value result,
                                                  IfWithdrawn if_withdrawn) {
  {
    const Pin pin(thread, binding.object_index);
    Invocation invocation;
    invocation.object = binding.target.load(std::memory_order_acquire);
    bool in_place = invocation.object != nullptr && binding.borrows_arguments &&
                    arguments.size() == binding.argument_types.size() &&
                    (result.valid() ? result.type() == binding.method.result && result.can_set()
                                    : binding.method.result.kind() == Kind::none);
    std::array<void*, max_parameters> slots;
    for (std::size_t i = 0; in_place && i < arguments.size(); ++i) {
      in_place = arguments[i].type() == binding.argument_types[i];
      slots[i] = arguments[i].address();
    }
    if (in_place) [[likely]] {
      invocation.slots = slots.data();
      invocation.result = result.address();
      try {
        invoke_into(binding, invocation);
      } catch (...) {
        return binding.status_for(std::current_exception());
      }
      return std::move(invocation.status);
    }
    if (binding.service.exposed()) return call_through_frame(binding, arguments, result);
  }
  return if_withdrawn();
}

}  // namespace byname::detail
