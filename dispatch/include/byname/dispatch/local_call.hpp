#pragma once

#include <byname/dispatch/binding.hpp>
#include <byname/dispatch/thread_state.hpp>
#include <byname/reflection/value.hpp>

// In-process calls with `Value`s.

namespace byname::detail {

class Catalog;

/// The method, from the handles that this thread keeps or else by a lookup; null if there is none.
/// It stays valid until this thread next finds one, or while a call on it is in flight.
const Binding* find_kept(const Catalog& catalog, std::string_view name);

/// Checks the values, fills in defaults and copies in a frame, and takes the turn. Nothing if the
/// method has been withdrawn.
std::optional<Status> call_through_frame(const Binding& binding, std::span<const Value> arguments,
                                         Value result);

/// Runs the thunk and leaves the result where `invocation.result` pointed.
[[gnu::always_inline]] inline void invoke_into(const Binding& binding, Invocation& invocation) {
  void* const wanted = invocation.result;
  binding.method.thunk(binding.callable, invocation);
  if (invocation.result != wanted) [[unlikely]] {
    copy_value(binding.method.result, wanted, invocation.result);
  }
}

/// The quick way, for a concurrent method that only reads its arguments and is given them all: the
/// caller's values serve as the slots. Otherwise it returns what `call_slowly` does.
///
/// It is inlined for each count of arguments, so that the values need never reach memory.
template <std::size_t... I, class CallSlowly>
[[gnu::always_inline]] inline Status call_in_place(const Binding& binding, const Value* arguments,
                                                   std::index_sequence<I...> /*indices*/,
                                                   Value result, const CallSlowly& call_slowly) {
  if (binding.borrowed_arguments == sizeof...(I) &&
      ((arguments[I].type() == binding.argument_types[I]) && ...) &&
      (result.valid() ? result.type() == binding.method.result && result.can_set()
                      : binding.method.result.kind() == Kind::none)) [[likely]] {
    const Pin pin(thread_state(), binding.object_index);
    if (void* object = binding.target.load(std::memory_order_acquire)) [[likely]] {
      const std::array<void*, sizeof...(I)> slots{arguments[I].address()...};
      Invocation invocation{object, slots.data(), result.address(), nullptr, nullptr, {}};
      try {
        invoke_into(binding, invocation);
      } catch (...) {
        return binding.status_for_current_exception();
      }
      return std::move(invocation.status);
    }
  }
  const auto copy = [](Value from) { return Value(from.type(), from.address(), from.flags()); };
  const std::array<Value, sizeof...(I)> in_memory{copy(arguments[I])...};
  return call_slowly(in_memory, copy(result));
}

}  // namespace byname::detail
