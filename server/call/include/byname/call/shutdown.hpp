#pragma once

#include <byname/call/lane.hpp>
#include <future>

namespace byname::detail {

/// How every server stops: once, and on a thread of its own, so that a method may ask for it.
class Shutdown {
 public:
  /// How long cancelled methods get to notice, after the grace period.
  static constexpr std::chrono::milliseconds unwinding_time{200};

  explicit Shutdown(Pipeline& pipeline) : pipeline_(pipeline) {}
  /// Waits for that thread, and until no call is in flight.
  ~Shutdown();

  /// Clears readiness, waits out `--drain-delay`, and gives `drain` the end of the grace period.
  /// Returns whether every method has returned; or false at once, from one of the server's calls.
  bool run(std::function<void(Clock::time_point end)> drain);

  /// Waits until no call is in flight and `busy`, if given, is false. Returns false at `end`.
  bool quiet_by(Clock::time_point end, const std::function<bool()>& busy = {}) const;
  std::int64_t calls_in_flight() const;

 private:
  /// Runs here this server's tasks that wait for a `Turn::on` loop, since that may have ended.
  void take_over_from_loops(bool only_abandoned) const;

  Pipeline& pipeline_;
  std::once_flag begun_;
  std::shared_future<void> drained_;
};

}  // namespace byname::detail
