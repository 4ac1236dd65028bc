#include <byname/call/channel.hpp>
#include <byname/call/gathered_items.hpp>

namespace byname::detail {

GatheredItems::GatheredItems(Call& call) : call_(call), share_(call.origin()->peer->share) {
  call.placement().gather_items();
}

GatheredItems::~GatheredItems() {
  set_paused(false);
  share_->add_coming(-counted_bytes_);
  share_->budget->gathered_bytes -= counted_bytes_;
  if (!has_overdrawn_) return;
  const std::lock_guard lock(share_->budget->mutex);
  share_->budget->overdraft.give_up(this);
}

void GatheredItems::ask_for_more(std::size_t message_bytes) {
  const auto bytes = static_cast<std::int64_t>(text_.size());
  const std::int64_t added = bytes - std::exchange(counted_bytes_, bytes);
  share_->add_coming(added);
  share_->budget->gathered_bytes += added;
  owed_bytes_ += message_bytes;
  // It tries by itself first, since a stream that has reserved its room waits behind no other.
  if (try_go() || paused_) return;
  set_paused(true);
  share_->ledger.go_or_wait(*this, {share_.get(), &share_->paused_streams});
}

bool GatheredItems::try_go() {
  const bool has_room = text_.size() <= small_message_bytes || share_->reply_room() > 0;
  if (!has_room && !may_grow_without_room()) return false;
  Waiter::unlink();
  set_paused(false);
  call_.sent(std::exchange(owed_bytes_, 0));
  return true;
}

bool GatheredItems::may_grow_without_room() {
  Budget& budget = *share_->budget;
  const Clock::time_point now = call_.lane().now();
  const std::lock_guard lock(budget.mutex);
  Reservation::lapse_old(budget, now);
  if (call_.channel()->gathering_room.covers(text_.size())) return true;

  // Finished replies leave by themselves, so a stream that they keep from room can wait for that.
  const std::int64_t all = budget.held(Holding::reply);
  const bool replies_are_in_the_way = all - budget.gathered_bytes >= budget.half;
  const bool others_fill_it = all >= budget.limit && replies_are_in_the_way;
  if (others_fill_it || (replies_are_in_the_way && budget.overdraft.is_anothers(this))) {
    budget.note_starved(now);
  }
  if (others_fill_it || share_->replies_full()) {
    budget.overdraft.give_up(this);
    return false;
  }
  // A holder that pauses keeps its memory, so the right cannot pass from one to the next for ever.
  const auto largest_reply =
      static_cast<std::int64_t>(gathered_reply_factor * call_.lane().options().max_message_bytes);
  if (budget.gathered_bytes > budget.limit + largest_reply && budget.overdraft.is_anothers(this)) {
    return false;
  }
  has_overdrawn_ = true;
  return budget.overdraft.take(this, text_.size(), now);
}

void GatheredItems::set_paused(bool paused) {
  if (std::exchange(paused_, paused)) --share_->paused_streams;
  if (paused) ++share_->paused_streams;
}

}  // namespace byname::detail
