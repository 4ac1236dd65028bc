#include "pipeline/channel.hpp"

#include "pipeline/call.hpp"

namespace byname::detail {

void Channel::put(const void* item) {
  if (closed_) return;
  call_.encode(item, encoded_).check();
  unsent_bytes_ += encoded_.size();
  bool is_first = false;
  {
    const std::lock_guard lock(mutex_);
    is_first = output_.empty();
    output_.push(encoded_);
  }
  if (is_first) call_.notify_lane();
}

bool Channel::write_blocking(const void* item) {
  put(item);
  if (has_room()) return !closed_;
  Inbox::wake_waiting_lanes();
  std::unique_lock lock(mutex_);
  while (!has_room()) {
    // A slow reader is no stalled one: each byte that leaves starts the wait again.
    const std::size_t before = unsent_bytes_;
    if (!room_for_writer_.wait_for(lock, call_.lane().options().stall_timeout,
                                   [this] { return has_room(); }) &&
        unsent_bytes_ == before) {
      failure_ = Status(Code::resource_exhausted, "the caller stopped reading (--stall-timeout)");
      closed_ = true;
    }
  }
  return !closed_;
}

bool Channel::has_input() {
  if (!unread_.empty()) return true;
  const std::lock_guard lock(mutex_);
  return !delivered_.empty() || input_ended_ || closed_;
}

bool Channel::take(void* item) {
  check_open();
  if (unread_.empty()) {
    bool window_reopened = false;
    {
      const std::lock_guard lock(mutex_);
      reading_ = delivered_.pop();
      window_reopened = queued_input_ >= window_bytes && delivered_.size() < window_bytes;
      queued_input_ = delivered_.size();
    }
    unread_ = reading_.view();
    if (unread_.empty()) return false;
    if (window_reopened) call_.notify_lane();
  }
  call_.decode_item(pop_message(unread_), item).check();
  return true;
}

void Channel::check_open() {
  if (closed_) failure().check();
}

Status Channel::failure() {
  const std::lock_guard lock(mutex_);
  return failure_;
}

void Channel::deliver(Buffer& message) {
  {
    const std::lock_guard lock(mutex_);
    delivered_.push(message);
    queued_input_ = delivered_.size();
  }
  input.raise();
}

void Channel::end_input() {
  {
    const std::lock_guard lock(mutex_);
    input_ended_ = true;
  }
  input.raise();
}

BufferQueue Channel::take_output() {
  const std::lock_guard lock(mutex_);
  return std::exchange(output_, {});
}

void Channel::sent(std::size_t bytes) {
  {
    const std::lock_guard lock(mutex_);
    unsent_bytes_ -= bytes;
  }
  if (!has_room()) return;
  room_for_writer_.notify_one();
  room.raise();
}

void Channel::close(const Status& reason) {
  {
    const std::lock_guard lock(mutex_);
    if (!closed_) failure_ = reason;
    closed_ = true;
  }
  room_for_writer_.notify_one();
  room.raise();
  input.raise();
}

}  // namespace byname::detail
