#pragma once

#include <pthread.h>

// State that must still work while static and thread-local objects are being destroyed.

namespace byname::detail {

/// The process's one `T`, for a `T` that has threads. It is never destroyed. A forked child, which
/// has none of those threads, gets a new one, so making a `T` must start none.
template <class T>
T& process_wide() {
  static T* instance = [] {
    pthread_atfork(nullptr, nullptr, [] { instance = new T(); });
    return new T();
  }();
  return *instance;
}

/// Calls `clean_up` when this thread ends, after its `thread_local` objects have been destroyed.
/// The thread that calls `exit` never ends, so static destructors find its state as it was.
template <void (*clean_up)()>
void at_thread_exit() {
  static const pthread_key_t key = [] {
    pthread_key_t created{};
    pthread_key_create(&created, [](void*) { clean_up(); });
    return created;
  }();
  pthread_setspecific(key, &key);
}

}  // namespace byname::detail
