#include <byname/call/budget/share.hpp>

namespace byname::detail {
namespace {

constexpr std::chrono::seconds reservation_life(1);

}  // namespace

void Reservation::take(Share& share, std::size_t bytes, Clock::time_point now) {
  if (bytes == 0) return;
  share_ = share.shared_from_this();
  bytes_ = static_cast<std::int64_t>(bytes);
  taken_at_ = now;
  share.add_coming(bytes_);
  share.budget->reservations.push_back(*this);
}

void Reservation::take_over(Reservation& other) {
  if (!other.share_) return;
  const std::lock_guard lock(other.share_->budget->mutex);
  share_ = std::move(other.share_);
  bytes_ = other.bytes_;
  taken_at_ = other.taken_at_;
  swap_nodes(other);
}

void Reservation::lapse_old(Budget& budget, Clock::time_point now) {
  while (!budget.reservations.empty() &&
         budget.reservations.front().taken_at_ + reservation_life <= now) {
    budget.reservations.front().lapse();
  }
}

void Reservation::lapse() {
  share_->add_coming(-bytes_);
  share_->budget->reservations.erase(share_->budget->reservations.iterator_to(*this));
}

void Reservation::give_back() {
  {
    const std::lock_guard lock(share_->budget->mutex);
    if (is_linked()) lapse();
  }
  share_ = nullptr;
}

}  // namespace byname::detail
