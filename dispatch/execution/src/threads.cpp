#include <pthread.h>

#include <algorithm>
#include <byname/execution/threads.hpp>
#include <memory>
#include <system_error>

namespace byname::detail {
namespace {

/// glibc takes thread-local variables out of the stack, and our own frames lie below a method's.
constexpr std::size_t stack_overhead_bytes = std::size_t{256} << 10U;

struct NewThread {
  const char* name;
  std::function<void()> work;

  static void* run(void* argument) noexcept {
    const std::unique_ptr<NewThread> self(static_cast<NewThread*>(argument));
    pthread_setname_np(pthread_self(), self->name);
    self->work();
    return nullptr;
  }
};

}  // namespace

void start_thread(const char* name, std::function<void()> work) {
  auto* thread = new NewThread{name, std::move(work)};
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  std::size_t usual = 0;
  pthread_attr_getstacksize(&attributes, &usual);
  pthread_attr_setstacksize(&attributes, std::max(usual, least_stack_bytes + stack_overhead_bytes));
  pthread_t id{};
  const int error = pthread_create(&id, &attributes, &NewThread::run, thread);
  pthread_attr_destroy(&attributes);
  if (error == 0) return;
  delete thread;
  throw std::system_error(error, std::generic_category(), "cannot start a thread");
}

std::chrono::nanoseconds read_cpu_clock(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace byname::detail
