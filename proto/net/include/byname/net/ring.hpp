#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

// A stream of bytes from one process to another, through memory that both can write. So each end
// keeps its own position to itself, checks the other's, and only copies the bytes in or out.

namespace byname::detail {

/// The shared part. It begins as zeros.
struct Ring {
  static constexpr std::size_t capacity = std::size_t{256} << 10U;
  /// Processors fetch cache lines in pairs.
  static constexpr std::size_t apart = 128;

  /// Counts of all bytes so far.
  alignas(apart) std::atomic<std::uint64_t> written;
  alignas(apart) std::atomic<std::uint64_t> read;
  /// An end sets its own before it sleeps. The other clears it, and then owes a wake-up.
  alignas(apart) std::atomic<std::uint32_t> reader_sleeps;
  std::atomic<std::uint32_t> writer_sleeps;
  alignas(apart) std::array<char, capacity> bytes;
};

class RingReader {
 public:
  explicit RingReader(Ring& ring) : ring_(ring) {}

  /// The bytes moved, or nothing if the writer's count is impossible.
  std::optional<std::size_t> read(std::span<char> space);
  /// Whether `read` would give anything but 0. Any thread may ask.
  bool is_ready() const { return ring_.written != position_.load(std::memory_order_relaxed); }
  /// The same, but after false the writer owes a wake-up when it writes.
  bool is_ready_or_sleeps();
  /// After a read: true once if the writer is waiting for room.
  bool owes_wake_up();

 private:
  Ring& ring_;
  std::atomic<std::uint64_t> position_ = 0;
};

/// The mirror of `RingReader`.
class RingWriter {
 public:
  explicit RingWriter(Ring& ring) : ring_(ring) {}

  std::optional<std::size_t> write(std::string_view bytes);
  /// Shows the reader what has been written.
  void publish() { ring_.written = position_.load(std::memory_order_relaxed); }
  bool is_ready() const {
    return position_.load(std::memory_order_relaxed) - ring_.read != Ring::capacity;
  }
  bool is_ready_or_sleeps();
  bool owes_wake_up();

 private:
  Ring& ring_;
  std::atomic<std::uint64_t> position_ = 0;
  /// The room when the reader's count was last fetched, less what has been written since.
  std::size_t known_room_ = Ring::capacity;
};

}  // namespace byname::detail
