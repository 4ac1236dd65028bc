#pragma once

#include <byname/call/budget/share.hpp>
#include <byname/call/lane.hpp>
#include <unordered_map>

namespace byname::detail {

/// A running lane, to which grpc++'s threads bring their events.
class HostLane {
 public:
  explicit HostLane(Pipeline& pipeline) : lane(pipeline, {.takes_visits = true}) {
    lane.loop().start();
  }

  /// On the lane: the same for all the calls that are open together from one address, and so from
  /// one connection.
  std::shared_ptr<Share> share_of(const std::string& address) {
    if (shares_.size() > 2 * shares_after_pruning_ + 64) {
      std::erase_if(shares_, [](const auto& entry) { return entry.second.expired(); });
      shares_after_pruning_ = shares_.size();
    }
    std::weak_ptr<Share>& known = shares_[address];
    std::shared_ptr<Share> share = known.lock();
    if (!share) known = share = std::make_shared<Share>(lane.ledger());
    return share;
  }

 private:
  std::unordered_map<std::string, std::weak_ptr<Share>> shares_;
  std::size_t shares_after_pruning_ = 0;

 public:
  /// Last, so that its thread has ended before the shares go.
  Lane lane;
};

}  // namespace byname::detail
