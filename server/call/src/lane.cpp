#include <fmt/format.h>

#include <byname/call/lane.hpp>
#include <byname/call/objects/object_table.hpp>
#include <byname/call/placement.hpp>

#include "router.hpp"

namespace byname::detail {

Lane::Lane(Pipeline& pipeline, Loop::Habits habits)
    : pipeline_(pipeline),
      stats_(pipeline.add_lane_stats()),
      router_(std::make_unique<Router>(pipeline, stats_)),
      loop_(*this, *pipeline.workers(), habits),
      ledger_(pipeline.budget(), stats_.held_bytes, loop_.inbox()) {}

Lane::~Lane() {
  close_guests();
  loop_.stop();
}

std::vector<std::unique_ptr<Lane>> start_lanes(Pipeline& pipeline, std::size_t count) {
  std::vector<std::unique_ptr<Lane>> lanes;
  const Options& options = pipeline.options();
  const Loop::Habits habits{.paces = options.batch_under_load, .polls = options.polling};
  while (lanes.size() < count) {
    lanes.emplace_back(std::make_unique<Lane>(pipeline, habits))->loop().start();
  }
  return lanes;
}

void Lane::admit(Guest& guest) {
  guests_.push_back(guest);
  if (draining_) guest.on_drain();
  if (closing_) guest.on_close();
}

void Lane::watch_leases() {
  if (!lease_timer_.is_linked()) loop_.set_timer(lease_timer_, now() + options().object_lease);
}

void Lane::LeaseTimer::expire() {
  if (const auto next = lane.pipeline_.objects().expire()) lane.loop_.set_timer(*this, *next);
}

void Lane::drain() {
  loop_.post([this] {
    draining_ = true;
    loop_.tick();
    for (Guest& guest : guests_) guest.on_drain();
  });
}

void Lane::close_guests() {
  loop_.post([this] {
    closing_ = true;
    for (Guest& guest : guests_) guest.on_close();
  });
}

void Lane::check_credentials() {
  loop_.post([this] {
    loop_.tick();
    for (Guest& guest : guests_) guest.on_credentials_changed();
    // Ending one call may end others.
    for (auto unchecked = std::move(revocable_); !unchecked.empty();) {
      revocable_.splice(revocable_.end(), unchecked, unchecked.begin());
      revocable_.back().check_access();
    }
  });
}

Status Lane::check_message_size(std::size_t size) const {
  if (size <= options().max_message_bytes) return {};
  stats_.refused(Refusal::message_bytes);
  return {Code::resource_exhausted,
          fmt::format("the message is over the limit of {} bytes (--max-message-bytes)",
                      options().max_message_bytes)};
}

Status Lane::refuse_for_memory() const {
  stats_.refused(Refusal::held_bytes);
  return overload(fmt::format("it holds too many requests and replies (--max-held-bytes is {})",
                              options().max_held_bytes));
}

bool Lane::run_ready() {
  while (Task* next = run_queue_.ready.pop()) {
    if (!(next == &disposals_ ? disposals_.place() : static_cast<Placement*>(next)->place()))
      return false;
  }
  return true;
}

Rest Lane::settle() {
  ledger_.settle(now());
  if (!run_queue_.ready.empty() || loop_.has_deferred()) return Rest::none;
  pipeline_.workers()->submit(run_queue_.for_workers);
  if (const Clock::time_point due = ledger_.due(now());
      due < (Timer::is_linked() ? Timer::due() : Clock::time_point::max())) {
    loop_.set_timer(*this, due);
  }
  const bool naps = std::exchange(run_queue_.expects_more, false) && run_queue_.away > 0;
  return naps ? Rest::nap : Rest::sleep;
}

}  // namespace byname::detail
