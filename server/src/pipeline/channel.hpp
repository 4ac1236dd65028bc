#pragma once

#include <byname/memory/buffer_queue.hpp>
#include <byname/reflection/context.hpp>
#include <condition_variable>

#include "pipeline/messages.hpp"
#include "pipeline/strand.hpp"

namespace byname::detail {

class Call;

/// A call's streams: messages between its lane and the thread that runs its method, each way with a
/// window past which the producer waits.
class Channel final : public BlockingStream, public Pooled {
 public:
  static constexpr std::size_t window_bytes = std::size_t{256} << 10U;

  explicit Channel(Call& call) : call_(call) {}

  // For the method.

  /// Encodes and queues an item, room or not. Throws `Error` if it cannot travel.
  void put(const void* item);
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

  Signal room;
  Signal input;

  // For the lane.

  /// Takes the bytes of `message`, which has its prefix.
  void deliver(Buffer& message);
  void end_input();
  /// Bytes delivered that the method has not begun to read.
  std::size_t queued_input() const { return queued_input_; }
  /// Whether the method waits for an item.
  bool starves() const { return starves_; }
  struct Output {
    BufferQueue messages;
    /// How much of them has been counted with `Share::add_coming`.
    std::int64_t coming_bytes = 0;
  };
  Output take_output();
  /// Bytes of output that have left the server.
  void sent(std::size_t bytes);
  std::size_t unsent_bytes() const { return unsent_bytes_; }
  void close(const Status& reason);

 private:
  Call& call_;
  std::mutex mutex_;
  std::condition_variable room_for_writer_;
  std::atomic<bool> closed_ = false;
  Status failure_;

  Buffer encoded_;
  Output output_;
  std::atomic<std::size_t> unsent_bytes_ = 0;

  BufferQueue delivered_;
  std::atomic<std::size_t> queued_input_ = 0;
  bool input_ended_ = false;
  std::atomic<bool> starves_ = false;
  /// The method's own: the batch that it is reading, and what is left of it.
  Buffer reading_;
  std::string_view unread_;
};

}  // namespace byname::detail
