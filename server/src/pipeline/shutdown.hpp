#pragma once

#include <future>

#include "pipeline/lane.hpp"

namespace byname::detail {

/// How every server stops: once, and on a thread of its own, so that a method may ask for it.
/// Destroying it waits for that thread.
class Shutdown {
 public:
  /// How long cancelled methods get to notice, after the grace period.
  static constexpr std::chrono::milliseconds unwinding_time{200};

  explicit Shutdown(Pipeline& pipeline) : pipeline_(pipeline) {}

  /// Clears readiness, waits out `--drain-delay`, and gives `drain` the end of the grace period.
  /// Returns whether every method has returned; or false at once, on one of the server's threads.
  bool run(std::function<void(Clock::time_point end)> drain);

  /// Waits until no call is in flight and `busy`, if given, is false. Returns false at `end`.
  bool quiet_by(Clock::time_point end, const std::function<bool()>& busy = {}) const;
  std::int64_t calls_in_flight() const;

 private:
  Pipeline& pipeline_;
  std::once_flag begun_;
  std::shared_future<void> drained_;
};

}  // namespace byname::detail
