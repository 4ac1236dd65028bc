#include <byname/call/budget/intake.hpp>

namespace byname::detail {

void Intake::ask(std::size_t bytes) {
  if (state_ != State::idle || bytes <= small_message_bytes) return;
  wanted_ = bytes;
  Share& share = hold_.share();
  // An item waits behind nothing, since its method may hold what the others are waiting for.
  const void* queue = owner_.reads_items() ? static_cast<const void*>(this) : object_;
  if (share.ledger.go_or_wait(*this, {&share, queue})) return;
  state_ = State::waiting;
  if (share.waiting_requests++ == 0) {
    // A connection that was quiet gets a moment to show that it can move.
    share.moved_at = std::max(share.moved_at, Clock::now() - share.budget->jam_time * 4 / 5);
  }
  share.was_short = true;
}

bool Intake::try_go() {
  Share& share = hold_.share();
  if (owner_.reads_items() && share.in_excess()) return false;
  if (!has_room()) {
    if (share.item_on_loan || !owner_.starves()) return refuse_if_jammed();
    share.item_on_loan = on_loan_ = true;
  }
  share.in_jam = false;
  keep(Holding::request, wanted_);
  share.ledger.watch(*this);
  if (std::exchange(state_, State::granted) == State::waiting) {
    --share.waiting_requests;
    owner_.on_room();
  }
  return true;
}

/// Never from within `ask`, whose caller goes on to use the owner.
bool Intake::refuse_if_jammed() {
  if (!waiting() || !hold_.share().jammed(Clock::now()) || owner_.reads_items()) return false;
  reset();
  owner_.on_jam();
  return true;
}

/// The rest of it may be stuck behind a request that waits for this very room, as when a proxy
/// reads both from one socket. It can still finish, so only so much may lapse.
bool Intake::lapse() {
  Share& share = hold_.share();
  if (!std::exchange(late_, true)) ++share.late_requests;
  set_overdue(share.held(Holding::aside) >= share.budget->half ||
              share.ledger.held(Holding::aside) >= share.budget->limit);
  if (overdue_) return false;
  hold_.set(Holding::aside, wanted_);
  count_on_object(0);
  return true;
}

void Intake::set_overdue(bool overdue) {
  if (std::exchange(overdue_, overdue)) --hold_.share().budget->overdue_requests;
  if (overdue) ++hold_.share().budget->overdue_requests;
}

bool Intake::arrived_early(std::size_t bytes) {
  hold_.set(Holding::aside, bytes);
  // A method that is running has had its chance to be refused.
  return owner_.reads_items() || !hold_.share().overloaded();
}

void Intake::reset() {
  Share& share = hold_.share();
  Waiter::unlink();
  Arrival::unlink();
  if (std::exchange(state_, State::idle) == State::waiting) --share.waiting_requests;
  if (std::exchange(on_loan_, false)) share.item_on_loan = false;
  if (std::exchange(late_, false)) --share.late_requests;
  set_overdue(false);
  hold_.set(0);
  count_on_object(0);
}

void Intake::count_on_object(std::size_t bytes) {
  const auto change = static_cast<std::int64_t>(bytes - std::exchange(on_object_, bytes));
  if (object_ != nullptr) object_->fetch_add(change, std::memory_order_relaxed);
}

}  // namespace byname::detail
