#include <algorithm>
#include <byname/net/ring.hpp>

namespace byname::detail {
namespace {

static_assert(std::atomic<std::uint64_t>::is_always_lock_free, "two processes share no lock");

/// One end sets the flag and then loads a count; the other stores that count and then loads the
/// flag. All four are sequentially consistent, so at least one end sees what the other did.
template <class End>
bool is_ready_or_flagged(const End& end, std::atomic<std::uint32_t>& sleeps) {
  if (end.is_ready()) return true;
  sleeps = 1;
  if (!end.is_ready()) return false;
  sleeps = 0;
  return true;
}

bool take_flag(std::atomic<std::uint32_t>& sleeps) {
  return sleeps != 0 && sleeps.exchange(0) != 0;
}

}  // namespace

std::optional<std::size_t> RingReader::read(std::span<char> space) {
  const std::uint64_t position = position_.load(std::memory_order_relaxed);
  const std::uint64_t unread = ring_.written - position;
  if (unread > Ring::capacity) return std::nullopt;
  const std::size_t size = std::min<std::size_t>(unread, space.size());
  if (size == 0) return 0;
  const std::size_t start = position % Ring::capacity;
  const std::size_t before_wrap = std::min(size, Ring::capacity - start);
  std::copy_n(ring_.bytes.data() + start, before_wrap, space.data());
  std::copy_n(ring_.bytes.data(), size - before_wrap, space.data() + before_wrap);
  position_.store(position + size, std::memory_order_relaxed);
  ring_.read = position + size;
  return size;
}

bool RingReader::is_ready_or_sleeps() { return is_ready_or_flagged(*this, ring_.reader_sleeps); }

bool RingReader::owes_wake_up() { return take_flag(ring_.writer_sleeps); }

std::optional<std::size_t> RingWriter::write(std::string_view bytes) {
  const std::uint64_t position = position_.load(std::memory_order_relaxed);
  if (known_room_ < bytes.size()) {
    const std::uint64_t unread = position - ring_.read;
    if (unread > Ring::capacity) return std::nullopt;
    known_room_ = Ring::capacity - unread;
  }
  const std::size_t size = std::min(bytes.size(), known_room_);
  const std::size_t start = position % Ring::capacity;
  const std::size_t before_wrap = std::min(size, Ring::capacity - start);
  std::copy_n(bytes.data(), before_wrap, ring_.bytes.data() + start);
  std::copy_n(bytes.data() + before_wrap, size - before_wrap, ring_.bytes.data());
  known_room_ -= size;
  position_.store(position + size, std::memory_order_relaxed);
  return size;
}

bool RingWriter::is_ready_or_sleeps() { return is_ready_or_flagged(*this, ring_.writer_sleeps); }

bool RingWriter::owes_wake_up() { return take_flag(ring_.reader_sleeps); }

}  // namespace byname::detail
