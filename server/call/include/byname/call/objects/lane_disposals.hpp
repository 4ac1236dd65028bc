#pragma once

#include <byname/call/method_speed.hpp>
#include <byname/call/objects/held_object.hpp>
#include <byname/execution/task.hpp>
#include <byname/net/timer.hpp>

namespace byname::detail {

class Lane;

/// Objects that have lost their last hold on one lane. The lane lends its thread to their
/// destructors while those are quick, as it does to a quick method. Otherwise each release would
/// put a task in its turn's queue, and so send the next call to the workers too.
class LaneDisposals final : public Task {
 public:
  explicit LaneDisposals(Lane& lane) : lane_(lane) {}

  /// Takes them, and a place among the lane's ready calls.
  void add(ObjectList<ByHolder>& objects);
  /// From that place. Returns false if a destructor blocked this thread, which has lost the lane.
  bool place();
  bool idle() const { return !is_ready_ && lent_ == 0; }

 private:
  void run() override {}
  void note_time(Clock::duration took, std::size_t objects);

  Lane& lane_;
  ObjectList<ByHolder> objects_;
  bool is_ready_ = false;
  /// Threads that have yet to come back from destructors.
  std::size_t lent_ = 0;
  TimeOffLane time_off_;
};

}  // namespace byname::detail
