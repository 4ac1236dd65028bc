#include "site.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include "visitor.hpp"

namespace byname::detail {

Site::Site(const Options& options, std::span<const HttpRoute> served, bool is_admin,
           const CredentialFiles* identity)
    : routes(served),
      admin(is_admin),
      credentials(identity),
      limits{options.max_header_bytes, options.max_streams, options.stall_timeout,
             options.idle_timeout},
      loopback_{options.allow_origin, options.allow_host, true},
      public_{options.allow_origin, options.allow_host, !admin && !options.allow_host.empty()} {
  // Callers never get the last descriptors: probes, refusals and the program itself need some.
  rlimit descriptors{};
  getrlimit(RLIMIT_NOFILE, &descriptors);
  const std::size_t kept_back = std::min<std::size_t>(descriptors.rlim_cur / 4, 512);
  max_surplus_ = kept_back / 4;
  max_served_ =
      admin ? kept_back / 8 + 1
            : std::min<std::size_t>(options.max_connections, descriptors.rlim_cur - kept_back);
}

std::unique_ptr<Listener> Site::listen(std::string_view flag, const std::string& addresses,
                                       std::span<const std::unique_ptr<Lane>> lanes) {
  lanes_ = lanes;
  Taker& taker = *this;
  return std::make_unique<Listener>(flag, addresses, lanes.front()->loop(), taker);
}

std::string Site::too_many_connections() const {
  return std::to_string(max_served_) +
         " connections are open, the most that --max-connections and the descriptor limit allow";
}

/// An admin site's lane may have yet to close those that made way.
bool Site::can_take() const { return !admin || connections_ <= 2 * max_served_; }

void Site::take(int socket, bool on_loopback) {
  const bool surplus = !admin && connections_ >= max_served_ + surplus_;
  if (surplus) {
    lanes_.front()->stats().refused(Refusal::connections);
    warning_.give("refusing connections: " + too_many_connections());
    if (surplus_ >= max_surplus_) {
      ::close(socket);
      return;
    }
    ++surplus_;
  }
  ++connections_;
  Lane& lane = *lanes_[dealt_++ % lanes_.size()];
  lane.loop().post([this, &lane, socket, on_loopback, surplus] {
    Member& visitor = make_visitor(lane, *this, socket, on_loopback, surplus);
    if (admin) make_way_for(visitor);
    lane.admit(visitor);
  });
}

/// So that a probe always gets in.
void Site::make_way_for(Member& newest) {
  if (by_age_.size() >= max_served_) {
    by_age_.front().on_close();
    by_age_.pop_front();
  }
  by_age_.push_back(newest);
}

void Site::leave(bool surplus) {
  if (surplus) --surplus_;
  --connections_;
}

}  // namespace byname::detail
