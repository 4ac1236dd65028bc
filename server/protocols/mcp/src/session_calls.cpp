#include <fmt/format.h>

#include <byname/mcp/session_calls.hpp>
#include <random>

namespace byname::mcp {

std::string SessionCalls::new_session() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

SessionCalls::Place SessionCalls::enter(Key key, detail::Lane& lane, Member& member) {
  const std::lock_guard lock(mutex_);
  return running_.emplace(std::move(key), Running{&lane, &member});
}

void SessionCalls::leave(Place place) {
  const std::lock_guard lock(mutex_);
  running_.erase(place);
}

SessionCalls::Running SessionCalls::find(const Key& key) const {
  const auto found = running_.find(key);
  return found != running_.end() ? found->second : Running{};
}

void SessionCalls::cancel(const Key& key) {
  // While it is held the member cannot leave, so its lane lasts.
  const std::lock_guard lock(mutex_);
  detail::Lane* lane = find(key).lane;
  if (lane == nullptr) return;
  lane->loop().post([this, lane, key] {
    std::unique_lock finding(mutex_);
    const Running running = find(key);
    finding.unlock();
    if (running.lane == lane) running.member->cancel();
  });
}

}  // namespace byname::mcp
