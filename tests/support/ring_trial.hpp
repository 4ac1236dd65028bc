#pragma once

#include <algorithm>
#include <byname/net/ring.hpp>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace ring_trial {

/// Drives both ends of a ring, beside a plain string that holds what is on its way.
class RingTrial {
 public:
  /// Each returns the promise that was broken, or nothing.
  std::string_view write(std::size_t wanted) {
    std::string bytes(wanted, static_cast<char>(++writes_));
    for (std::size_t at = 0; at < wanted; at += 509) bytes[at] = static_cast<char>(at);
    const bool was_ready = writer_.is_ready_or_sleeps();
    writer_sleeps_ = writer_sleeps_ || !was_ready;
    const std::optional<std::size_t> size = writer_.write(bytes);
    if (size > std::min(wanted, capacity)) return "a write stays within its bytes and the ring";
    writer_.publish();
    const bool wakes = writer_.owes_wake_up();
    if (is_scribbled_) return {};
    const std::size_t room = capacity - unread_.size();
    if (was_ready != (room > 0)) return "the writer is ready when there is room";
    if (size != std::min(wanted, room)) return "a write takes all that there is room for";
    unread_.append(bytes, 0, *size);
    return wakes == std::exchange(reader_sleeps_, false) ? "" : "a sleeping reader is woken once";
  }

  std::string_view read(std::size_t wanted) {
    std::vector<char> space(wanted);
    const bool was_ready = reader_.is_ready_or_sleeps();
    reader_sleeps_ = reader_sleeps_ || !was_ready;
    const std::optional<std::size_t> size = reader_.read(space);
    if (size > std::min(wanted, capacity)) return "a read stays within its space and the ring";
    if (was_ready && size == 0U) return "a reader that is ready gets somewhere";
    const bool wakes = reader_.owes_wake_up();
    if (is_scribbled_) return {};
    if (!size || std::string_view(space.data(), *size) != unread_.substr(0, wanted)) {
      return "bytes come out as they went in";
    }
    unread_.erase(0, *size);
    return wakes == std::exchange(writer_sleeps_, false) ? "" : "a sleeping writer is woken once";
  }

  void scribble(unsigned place, std::uint64_t change) {
    is_scribbled_ = true;
    if (place == 0) ring_->written += change;
    if (place == 1) ring_->read += change;
    if (place == 2) ring_->reader_sleeps = static_cast<std::uint32_t>(change);
    if (place == 3) ring_->writer_sleeps = static_cast<std::uint32_t>(change);
  }

 private:
  static constexpr std::size_t capacity = byname::detail::Ring::capacity;

  const std::unique_ptr<byname::detail::Ring> ring_ = std::make_unique<byname::detail::Ring>();
  byname::detail::RingReader reader_{*ring_};
  byname::detail::RingWriter writer_{*ring_};
  std::string unread_;
  unsigned writes_ = 0;
  bool reader_sleeps_ = false;
  bool writer_sleeps_ = false;
  bool is_scribbled_ = false;
};

/// Each three bytes of `script` are a step. Returns the first promise that was broken, or nothing.
inline std::string_view run_ring_trial(std::string_view script) {
  RingTrial trial;
  for (; script.size() >= 3; script.remove_prefix(3)) {
    const auto byte = [script](std::size_t at) { return static_cast<std::uint8_t>(script[at]); };
    if (byte(0) >= 252) {
      const std::uint64_t change = std::uint64_t{byte(1)} - (byte(1) < 128 ? 0U : 256U);
      trial.scribble(byte(0) % 4U, change << byte(2) % 64U);
      continue;
    }
    const std::size_t size = 1 + (std::size_t{byte(1)} << byte(2) % 12U);
    const std::string_view broken = byte(0) % 2 == 0 ? trial.write(size) : trial.read(size);
    if (!broken.empty()) return broken;
  }
  return {};
}

}  // namespace ring_trial
