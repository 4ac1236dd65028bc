#pragma once

#include <byname/net/timer.hpp>

namespace byname::detail {

/// The right to grow without room, which one stream has at a time. A holder that barely grows for
/// a second loses it to whoever asks, since it may be waiting for that very stream.
class Overdraft {
 public:
  /// Returns whether `stream`, which holds so many bytes, has the right now.
  bool take(const void* stream, std::size_t bytes, Clock::time_point now) {
    constexpr std::size_t least_growth = std::size_t{256} << 10U;
    if (holder_ == stream && bytes < renewed_at_bytes_ + least_growth) return true;
    if (is_anothers(stream) && now < lapses_at_) return false;
    holder_ = stream;
    renewed_at_bytes_ = bytes;
    lapses_at_ = now + std::chrono::seconds(1);
    return true;
  }
  bool is_anothers(const void* stream) const { return holder_ != nullptr && holder_ != stream; }
  void give_up(const void* stream) {
    if (holder_ == stream) holder_ = nullptr;
  }

 private:
  const void* holder_ = nullptr;
  std::size_t renewed_at_bytes_ = 0;
  Clock::time_point lapses_at_;
};

}  // namespace byname::detail
