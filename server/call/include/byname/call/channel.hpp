#pragma once

#include <byname/call/budget/share.hpp>
#include <byname/call/objects/reference_id.hpp>
#include <byname/call/strand.hpp>
#include <byname/http/messages.hpp>
#include <byname/memory/buffer_queue.hpp>
#include <byname/reflection/context.hpp>
#include <condition_variable>

namespace byname::detail {

class Call;

/// A call's streams: messages between its lane and the thread that runs its method, each way with a
/// window past which the producer waits.
class Channel final : public BlockingStream, public Pooled {
 public:
  static constexpr std::size_t window_bytes = std::size_t{256} << 10U;

  explicit Channel(Call& call);

  // For the method.

  /// Encodes and queues an item, room or not. Throws `Error` if it cannot travel.
  void put(const void* item);
  /// The same for an item that is encoded already, with its prefix.
  void put_encoded(Buffer message);
  bool write_blocking(const void* item) override;
  /// These two are also true once the channel is closed.
  bool has_room() const;
  bool has_input();
  /// With `has_input()`: decodes the next item, or returns false at the end. Throws `Error`.
  bool take(void* item);
  /// Throws `Error` if the channel is closed.
  void check_open();
  bool closed() const { return closed_; }
  /// Why it was closed; success while it is open.
  Status failure();

  /// The size of the last item that was taken.
  std::size_t item_bytes() const { return item_bytes_; }

  Signal room;
  Signal input;
  /// For items that leave as one reply. It outlasts a coroutine's first step.
  Reservation gathering_room;

  // For the lane.

  /// Takes the bytes of `message`, which has its prefix.
  void deliver(Buffer& message);
  void end_input();
  /// Some input has come. Returns false if the transport is to pause until `end_pause`.
  bool note_arrival();
  Clock::time_point heard_at() const { return heard_at_; }
  /// Returns true if there was a pause, and it is over.
  bool end_pause();
  /// For a method that runs on the lane: while this is set, the transport pauses.
  void hold_input(bool held);
  bool input_held() const { return input_held_; }
  /// Whether the method waits for an item, and wants one.
  bool starves() const { return starves_ && !input_held_; }
  struct ItemReference {
    ReferenceId id;
    /// The index in the stream of the item that holds it.
    std::size_t item;
  };
  /// Those of the output that has been taken, until it is known whether the caller gets them.
  std::vector<ItemReference> unsettled;
  struct Pending {
    BufferQueue messages;
    /// How much of them has been counted with `Share::add_coming`.
    std::int64_t coming_bytes = 0;
    /// The references in them.
    std::vector<ItemReference> made;
  };
  Pending take_output();
  /// Bytes of output that have left the server.
  void sent(std::size_t bytes);
  std::size_t unsent_bytes() const { return unsent_bytes_; }
  void close(const Status& reason);

 private:
  void queue_encoded();
  bool is_behind() const;
  void count_queued_input();

  Call& call_;
  std::mutex mutex_;
  std::condition_variable room_for_writer_;
  std::atomic<bool> closed_ = false;
  Status failure_;

  Buffer encoded_;
  std::size_t uncounted_bytes_ = 0;
  std::size_t items_queued_ = 0;
  Pending output_;
  std::atomic<std::size_t> unsent_bytes_ = 0;

  BufferQueue delivered_;
  std::atomic<std::size_t> queued_input_ = 0;
  bool input_ended_ = false;
  std::atomic<bool> starves_ = false;
  /// The method's own: the batch that it is reading, and what is left of it.
  Buffer reading_;
  std::string_view unread_;
  std::size_t item_bytes_ = 0;

  // The lane's own.
  Hold queued_hold_;
  Clock::time_point heard_at_;
  bool paused_ = false;
  bool input_held_ = false;
};

}  // namespace byname::detail
