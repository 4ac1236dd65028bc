#pragma once

#include <byname/dispatch/detail/binding.hpp>
#include <byname/memory/thread_state.hpp>
#include <byname/reflection/detail/local_thunk.hpp>
#include <byname/reflection/detail/name_hash.hpp>
#include <byname/reflection/value.hpp>

// In-process calls with `Value`s.

namespace byname::detail {

class Catalog;

/// The method, from the handles that this thread keeps or else by a lookup; null if there is none.
/// It stays valid until this thread next finds one, or while a call on it is in flight.
const Binding* find_kept(const Catalog& catalog, std::string_view name);

/// The methods that this thread found last, by their name's ends, in front of its kept handles.
struct RecentMethod {
  const Catalog* catalog;
  const Binding* binding;
  std::string_view name;
};
extern constinit thread_local std::array<RecentMethod, 64> recent_methods;

[[gnu::always_inline]] inline RecentMethod& recent_method(std::string_view name) {
  const auto [first, last] = ends_of(name);
  // The top six bits of a Fibonacci hash.
  return recent_methods[(first + 3 * last) * 0x9e3779b97f4a7c15U >> 58U];
}

/// `find_kept`, but it may give a method that has since been withdrawn, as a kept handle may.
[[gnu::always_inline]] inline const Binding* find_recent(ThreadState& thread,
                                                         const Catalog& catalog,
                                                         std::string_view name) {
  const RecentMethod& recent = recent_method(name);
  if (recent.catalog != &catalog || !same_name(name, recent.name)) [[unlikely]] {
    return find_kept(catalog, name);
  }
  thread.count(Path::cached);
  return recent.binding;
}

/// Checks the values, fills in defaults and copies in a frame, and takes the turn. Nothing if the
/// method has been withdrawn.
std::optional<Status> call_through_frame(const Binding& binding, std::span<const Value> arguments,
                                         Value result);

/// The quick way, for a method that needs no frame and is given all its arguments: the
/// caller's values serve as the slots. Otherwise it returns what `call_slowly` does.
///
/// It is inlined for each count of arguments, so that the values need never reach memory.
template <std::size_t... I, class CallSlowly>
[[gnu::always_inline]] inline Status call_in_place(ThreadState& thread, const Binding& binding,
                                                   const Value* arguments,
                                                   std::index_sequence<I...> /*indices*/,
                                                   Value result, const CallSlowly& call_slowly) {
  if constexpr (sizeof...(I) <= InPlace::most_arguments) {
    const InPlace& wanted = binding.in_place;
    const auto unsettable = [&] { return (0U | ... | (arguments[I].can_set() ? 0U : 1U << I)); };
    const bool fits =
        __builtin_expect(wanted.count == sizeof...(I), true) ||
        (wanted.count_with_outputs == sizeof...(I) && (wanted.outputs & unsettable()) == 0);
    if (fits && ((arguments[I].type() == wanted.arguments[I]) && ...) &&
        result.type() == wanted.result && (result.can_set() || !result.valid())) [[likely]] {
      const Pin pin(thread, binding.object_index);
      if (void* object = binding.target.load(std::memory_order_acquire)) [[likely]] {
        try {
          return reinterpret_cast<ByAddress<I...>*>(wanted.function)(
              wanted.callable, object, result.address(), arguments[I].address()...);
        } catch (...) {
          return binding.status_for_current_exception();
        }
      }
    }
  }
  const auto copy = [](Value from) { return Value(from.type(), from.address(), from.flags()); };
  const std::array<Value, sizeof...(I)> in_memory{copy(arguments[I])...};
  return call_slowly(in_memory, copy(result));
}

}  // namespace byname::detail
