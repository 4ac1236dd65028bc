#include <sys/eventfd.h>

#include <byname/net/doorbell.hpp>
#include <system_error>

namespace byname::detail {

Doorbell::Doorbell() : event_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (!event_) throw std::system_error(errno, std::generic_category(), "eventfd");
}

void Doorbell::ring() const { eventfd_write(event_.get(), 1); }

void Doorbell::clear() const {
  eventfd_t rings = 0;
  eventfd_read(event_.get(), &rings);
}

bool await_events(std::span<pollfd> interests, Clock::time_point until) {
  const Clock::time_point now = Clock::now();
  const std::chrono::nanoseconds left = std::max(until, now) - now;
  const auto seconds = std::chrono::floor<std::chrono::seconds>(left);
  const timespec limit{seconds.count(), (left - seconds).count()};
  return ppoll(interests.data(), interests.size(),
               until == Clock::time_point::max() ? nullptr : &limit, nullptr) > 0;
}

}  // namespace byname::detail
