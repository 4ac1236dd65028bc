#include <sys/timerfd.h>

#include <byname/net/relief.hpp>
#include <system_error>

namespace byname::detail {

Relief::Relief() : alarm_(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC)) {
  if (!alarm_) throw std::system_error(errno, std::generic_category(), "timerfd_create");
}

void Relief::set_alarm(Clock::duration delay) {
  alarm_time_ = Clock::now() + delay;
  set_timer(delay);
}

void Relief::set_timer(Clock::duration delay) {
  // No delay at all would turn it off.
  const itimerspec once{{}, {0, std::chrono::nanoseconds(delay).count() + 1}};
  timerfd_settime(alarm_.get(), 0, &once, nullptr);
}

bool Relief::stand_by() {
  for (;;) {
    std::uint64_t rings = 0;
    if (::read(alarm_.get(), &rings, sizeof rings) < 0) continue;
    // A thread that has lost the loop may have set the timer over its successor's.
    if (const Clock::duration left = alarm_time_.load() - Clock::now(); left > Clock::duration()) {
      set_timer(left);
    }
    std::uint64_t state = state_;
    while (state != dismissed && !alarm_is_ahead()) {
      if (!state_.compare_exchange_strong(state, (state & ~in_work) | alarm_spent)) continue;
      if ((state & in_work) != 0) return true;
      break;
    }
    if (state == dismissed) return false;
  }
}

}  // namespace byname::detail
