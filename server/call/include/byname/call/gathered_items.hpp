#pragma once

#include <byname/call/call.hpp>

namespace byname::detail {

/// The JSON items of a stream that will leave as one reply. They count as that reply until this is
/// destroyed. Only for the lane.
///
/// No reader holds such a stream back, so this does, while its connection has no room for replies.
/// Its memory is freed only by its end, so one stream in the server goes on without room.
class GatheredItems final : private Waiter, public Pooled {
 public:
  /// Before the call runs. It then needs room for all of its items to start.
  explicit GatheredItems(Call& call);
  GatheredItems(const GatheredItems&) = delete;
  GatheredItems& operator=(const GatheredItems&) = delete;
  ~GatheredItems();

  std::size_t count() const { return count_; }
  /// With commas between.
  Buffer& text() { return text_; }

  void add(std::string_view item) {
    if (count_++ > 0) text_.push_back(',');
    text_.append(item);
  }
  /// After adding the items of so many bytes of messages: asks for more, as soon as there is room.
  void ask_for_more(std::size_t message_bytes);
  /// From `on_finish`: the method's next stream is expected to need as much.
  void note_reply_size(std::size_t bytes) { call_.shared_route()->gathered_size.note(bytes); }

 private:
  bool try_go() override;
  bool may_grow_without_room();
  void set_paused(bool paused);

  Call& call_;
  const std::shared_ptr<Share> share_;
  Buffer text_;
  std::size_t count_ = 0;
  std::int64_t counted_bytes_ = 0;
  /// Of messages, for which the call has yet to be asked for more.
  std::size_t owed_bytes_ = 0;
  bool paused_ = false;
  bool has_overdrawn_ = false;
};

}  // namespace byname::detail
