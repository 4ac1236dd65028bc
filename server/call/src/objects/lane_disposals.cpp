#include <byname/call/lane.hpp>
#include <byname/call/objects/lane_disposals.hpp>
#include <byname/call/objects/object_table.hpp>
#include <byname/execution/turn_queue.hpp>

namespace byname::detail {
namespace {

constexpr std::size_t most_disposed_at_once = 256;

}  // namespace

void LaneDisposals::add(ObjectList<ByHolder>& objects) {
  objects_.splice(objects_.end(), objects);
  if (!std::exchange(is_ready_, true)) lane_.run_queue().ready.push_back(*this);
}

bool LaneDisposals::place() {
  is_ready_ = false;
  ObjectTable& table = lane_.pipeline().objects();
  Loop& loop = lane_.loop();
  ObjectList<ByHolder> left;
  left.swap(objects_);
  bool has_lane = true;
  while (has_lane && !left.empty() && time_off_.is_over(loop.now()) && loop.can_lend()) {
    const std::shared_ptr<TurnQueue> turn = left.front().turn->shared_from_this();
    if (!turn->try_borrow()) break;
    ObjectList<ByHolder> some;
    std::size_t count = 0;
    for (; count < most_disposed_at_once && !left.empty() && left.front().turn == turn.get();
         ++count) {
      some.splice(some.end(), left, left.begin());
    }
    const Clock::time_point began = loop.now();
    ++lent_;
    has_lane = loop.lend([&] {
      table.destroy_from_lane(some, count);
      turn->unlock();
    });
    if (has_lane) {
      --lent_;
      note_time(loop.tick() - began, count);
    } else {
      table.dispose_from_lane(left);
      // The lane may end once it has heard this.
      loop.post([this, count, took = Clock::now() - began] {
        --lent_;
        note_time(took, count);
      });
    }
  }
  if (!left.empty()) table.dispose_from_lane(left);
  return has_lane;
}

void LaneDisposals::note_time(Clock::duration took, std::size_t objects) {
  const Clock::duration allowed = longest_quick_call + std::chrono::microseconds(2 * objects);
  if (took > allowed) time_off_.note_slow(took, lane_.now());
}

}  // namespace byname::detail
