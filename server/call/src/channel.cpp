#include <byname/call/call.hpp>
#include <byname/call/channel.hpp>
#include <byname/call/objects/call_objects.hpp>

namespace byname::detail {

Channel::Channel(Call& call)
    : call_(call), queued_hold_(call.share(), Holding::aside), heard_at_(call.opened_at()) {}

void Channel::put(const void* item) {
  if (closed_) return;
  CallObjects* const objects = call_.objects();
  if (objects != nullptr) objects->find_room().check();
  call_.payload().encode(item, encoded_).check();
  if (objects != nullptr) objects->check_item_size(encoded_.size());
  queue_encoded();
}

void Channel::put_encoded(Buffer message) {
  if (closed_) return;
  encoded_ = std::move(message);
  queue_encoded();
}

void Channel::queue_encoded() {
  CallObjects* const objects = call_.objects();
  unsent_bytes_ += encoded_.size();
  // Small items are counted a few at a time, since the lane may be slow to take them.
  uncounted_bytes_ += encoded_.size();
  const auto coming = static_cast<std::int64_t>(
      uncounted_bytes_ > small_message_bytes ? std::exchange(uncounted_bytes_, 0) : 0);
  if (coming != 0) call_.share().add_coming(coming);
  bool is_first = false;
  {
    const std::lock_guard lock(mutex_);
    is_first = output_.messages.empty();
    output_.coming_bytes += coming;
    if (objects != nullptr) {
      for (const ReferenceId id : objects->take_made()) output_.made.push_back({id, items_queued_});
      ++items_queued_;
    }
    output_.messages.push(encoded_);
  }
  if (is_first) call_.notify_lane();
}

bool Channel::has_room() const {
  // Once its connection's replies fill their share, a stream goes on one item at a time.
  const std::size_t unsent = unsent_bytes_;
  return unsent == 0 || (unsent < window_bytes && call_.share().reply_room() > 0) || closed_;
}

bool Channel::write_blocking(const void* item) {
  put(item);
  if (has_room()) return !closed_;
  Inbox::wake_waiting_loops();
  const Clock::duration patience = call_.lane().options().stall_timeout;
  std::unique_lock lock(mutex_);
  std::size_t unsent = unsent_bytes_;
  Clock::time_point moved_at = Clock::now();
  while (!room_for_writer_.wait_for(lock, patience / 4, [this] { return has_room(); })) {
    if (std::exchange(unsent, unsent_bytes_) != unsent_bytes_) moved_at = Clock::now();
    if (Clock::now() - moved_at < patience || !call_.placement().keeps_others_waiting()) continue;
    // Gathered items wait for memory, and not for their caller.
    const bool gathers = call_.placement().gathers();
    failure_ = Status(Code::resource_exhausted,
                      std::string(gathers ? "--max-held-bytes had no room for the stream's items"
                                          : "the caller read nothing") +
                          " for --stall-timeout while another call waited for its turn");
    closed_ = true;
    call_.lane().stats().refused(gathers ? Refusal::held_bytes : Refusal::stalled_peer);
  }
  return !closed_;
}

bool Channel::has_input() {
  if (!unread_.empty()) return true;
  reading_ = {};
  const std::lock_guard lock(mutex_);
  const bool ready = !delivered_.empty() || input_ended_ || closed_;
  starves_.store(!ready, std::memory_order_relaxed);
  return ready;
}

bool Channel::take(void* item) {
  check_open();
  if (unread_.empty()) {
    bool frees_room = false;
    {
      const std::lock_guard lock(mutex_);
      reading_ = delivered_.pop();
      frees_room = queued_input_ > small_message_bytes;
      queued_input_ = delivered_.size();
    }
    unread_ = reading_.view();
    if (unread_.empty()) return false;
    if (frees_room) call_.notify_lane();
  }
  Message message = pop_message(unread_);
  call_.payload().decode_item(message, item).check();
  item_bytes_ = message.bytes.size();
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
    starves_.store(false, std::memory_order_relaxed);
    queued_input_ = delivered_.size();
  }
  count_queued_input();
  input.raise();
}

void Channel::count_queued_input() {
  const std::size_t queued = queued_input_;
  queued_hold_.set(queued > small_message_bytes ? Holding::request : Holding::aside, queued);
}

bool Channel::is_behind() const {
  const std::size_t queued = queued_input_;
  return input_held_ || queued >= window_bytes ||
         (queued > small_message_bytes && !call_.share().has_request_room());
}

bool Channel::note_arrival() {
  heard_at_ = call_.lane().now();
  // Only `end_pause` ends one, or the transport would never hear that it had ended.
  paused_ |= is_behind();
  return !paused_;
}

bool Channel::end_pause() {
  count_queued_input();
  if (!paused_ || is_behind()) return false;
  paused_ = false;
  return true;
}

void Channel::hold_input(bool held) {
  if (std::exchange(input_held_, held) && !held) call_.resume_input();
}

void Channel::end_input() {
  {
    const std::lock_guard lock(mutex_);
    input_ended_ = true;
  }
  input.raise();
}

Channel::Pending Channel::take_output() {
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
