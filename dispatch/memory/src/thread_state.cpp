#include <byname/memory/lifetimes.hpp>
#include <byname/memory/pages.hpp>
#include <byname/memory/thread_state.hpp>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <vector>

namespace byname::detail {
namespace {

struct ThreadStates {
  std::mutex mutex;
  std::vector<ThreadState*> all;
  std::vector<ThreadState*> unused;
  std::vector<void*> allocations;
};

/// Never destroyed: threads may end after every static has.
ThreadStates& thread_states() {
  static auto& states = *new ThreadStates();
  return states;
}

void give_back_thread_state() {
  ThreadState* state = std::exchange(current_thread_state, nullptr);
  state->pool.trim();
  state->serves_io = false;
  const std::lock_guard lock(thread_states().mutex);
  thread_states().unused.push_back(state);
}

}  // namespace

constinit thread_local ThreadState* current_thread_state = nullptr;

ThreadState& adopt_thread_state() {
  ThreadStates& states = thread_states();
  const std::lock_guard lock(states.mutex);
  if (states.unused.empty()) {
    std::size_t room = sizeof(ThreadState) + alignof(ThreadState);
    void* memory = states.allocations.emplace_back(std::calloc(1, room));
    if (memory == nullptr) throw std::bad_alloc();
    discard_pages(memory, room);  // calloc may have written its zeros
    std::align(alignof(ThreadState), sizeof(ThreadState), memory, room);
    states.unused.push_back(states.all.emplace_back(::new (memory) ThreadState));
  }
  current_thread_state = states.unused.back();
  states.unused.pop_back();
  at_thread_exit<&give_back_thread_state>();
  return *current_thread_state;
}

void for_each_thread_state(FunctionRef<void(ThreadState&)> visit) {
  const std::lock_guard lock(thread_states().mutex);
  for (ThreadState* state : thread_states().all) visit(*state);
}

}  // namespace byname::detail
