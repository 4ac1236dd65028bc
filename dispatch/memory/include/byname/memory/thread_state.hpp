#pragma once

#include <byname/memory/pool.hpp>
#include <byname/reflection/function_ref.hpp>

namespace byname::detail {

/// How a call found its method.
enum class Path : std::uint8_t { cached, lookup, miss };

/// The most objects that can be exposed at once, in all registries together.
inline constexpr std::size_t max_objects = std::size_t{1} << 18U;

/// What a thread writes in place of shared memory. When a thread ends its state passes to the next
/// new one, so counts are never lost and the pointer never dangles.
struct ThreadState {
  std::array<Counter, 3> dispatches;       ///< by `Path`
  std::array<Histogram, 3> dispatch_time;  ///< by `Path`
  BlockPool pool;
  /// An I/O thread runs no exposed object's destructor.
  bool serves_io = false;
  /// For each object, the calls that this thread began less those that it ended. Only the pages
  /// that are used become resident.
  std::array<std::int32_t, max_objects> calls_in_flight;

  void count(Path path) { dispatches[static_cast<std::size_t>(path)].add(); }
};

/// Not inline, or a plug-in with hidden symbols would have one of its own.
extern constinit thread_local ThreadState* current_thread_state;
ThreadState& adopt_thread_state();

inline ThreadState& thread_state() {
  ThreadState* state = current_thread_state;
  return state != nullptr ? *state : adopt_thread_state();
}

void for_each_thread_state(FunctionRef<void(ThreadState&)> visit);

/// Counts a call against an object, which is not destroyed while the count stands. Check that the
/// object is still exposed only after this: withdrawing pays for the ordering (see reaper.cpp).
[[gnu::always_inline]] inline void count_call(std::int32_t& calls, std::int32_t change) {
  const std::atomic_ref count(calls);
  count.store(count.load(std::memory_order_relaxed) + change, std::memory_order_release);
  std::atomic_signal_fence(std::memory_order_seq_cst);
}

/// `count_call` for a scope.
class Pin {
 public:
  [[gnu::always_inline]] Pin(ThreadState& thread, std::uint32_t object)
      : calls_(thread.calls_in_flight[object]) {
    count_call(calls_, 1);
  }
  Pin(const Pin&) = delete;
  Pin& operator=(const Pin&) = delete;
  [[gnu::always_inline]] ~Pin() { count_call(calls_, -1); }

 private:
  std::int32_t& calls_;
};

}  // namespace byname::detail
