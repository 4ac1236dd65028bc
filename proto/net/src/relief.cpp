#include <byname/net/relief.hpp>
#include <thread>

namespace byname::detail {

bool Relief::stand_by() {
  // After this many checks with no call, it sleeps until there is one.
  constexpr int quiet_checks = 20;
  std::uint64_t last = state_;
  for (int quiet = 0; last != dismissed;) {
    std::this_thread::sleep_for(check_interval);
    std::uint64_t now = state_;
    if (now != last) {
      quiet = 0;
    } else if ((now & in_work) != 0) {
      if (state_.compare_exchange_strong(now, now & ~in_work)) return true;
    } else if (++quiet >= quiet_checks &&
               state_.compare_exchange_strong(now, now | standby_asleep)) {
      state_.wait(now | standby_asleep);
      now = state_;
      quiet = 0;
    }
    last = now;
  }
  return false;
}

}  // namespace byname::detail
