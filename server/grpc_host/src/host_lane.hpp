#pragma once

#include <boost/intrusive/list.hpp>
#include <future>
#include <unordered_map>

#include "budget/share.hpp"
#include "pipeline/lane.hpp"

namespace byname::detail {

struct Reactor;

/// A lane with no thread of its own for requests: whichever grpc++ thread brings an event runs it,
/// unless another is doing so already and will take the event too. Workers and the program's
/// threads may hold a turn or a lock, so what they post is run by a background thread, which also
/// serves the timers.
class HostLane final : private LaneDriver {
 public:
  /// A request that the lane must outlive.
  class Guest : public boost::intrusive::list_base_hook<
                    boost::intrusive::link_mode<boost::intrusive::auto_unlink>> {
   public:
    virtual void on_drain() = 0;

   protected:
    ~Guest() = default;
  };

  explicit HostLane(Pipeline& pipeline);
  /// Waits until it has no guest and no method runs for it.
  ~HostLane();

  /// From a grpc++ callback: runs `event` on the lane, now or soon, after those given earlier.
  void deliver(Task& event);
  /// From any thread: tells every guest, and any that comes later, to wind up.
  void drain();
  void wake() override;

  // On the lane.

  Lane& lane() { return lane_; }
  void admit(Guest& guest);
  /// The same for all the calls that are open together from one address, and so one connection.
  std::shared_ptr<Share> share_of(const std::string& address);
  /// Runs `task` on this thread once it has left the lane, so that other calls need not wait.
  void after_leaving(Task& task) { after_leaving_->push_back(task); }

 private:
  struct Drain final : Task {
    explicit Drain(HostLane& lane) : host(lane) {}
    void run() override;
    HostLane& host;
  };

  void drive();
  void wake_at(Clock::time_point time) override;
  boost::asio::io_context& context() override;

  Lane lane_;
  std::unique_ptr<Reactor> background_;
  /// Requests to run the lane that are not yet served. Whoever raises it from 0 serves them all.
  std::atomic<std::size_t> requests_ = 0;
  /// Threads inside `deliver`, which may be there still when their guest has gone.
  std::atomic<std::size_t> delivering_ = 0;
  std::atomic<bool> idle_ = true;
  boost::intrusive::list<Guest, boost::intrusive::constant_time_size<false>> guests_;
  TaskList* after_leaving_ = nullptr;
  Drain drain_{*this};
  bool draining_ = false;
  std::unordered_map<std::string, std::weak_ptr<Share>> shares_;
  std::size_t shares_after_pruning_ = 0;
  std::future<void> background_ended_;
};

}  // namespace byname::detail
