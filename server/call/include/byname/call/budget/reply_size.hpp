#pragma once

#include <byname/call/budget/budget.hpp>
#include <byname/reflection/type.hpp>

namespace byname::detail {

/// A stream's items that leave as one reply may together be this many times `--max-message-bytes`.
inline constexpr std::size_t gathered_reply_factor = 8;

/// How large one method's next reply or item may be. Thread-safe.
class ReplySize {
 public:
  /// Until the first reply: as much as a value of `type` could take, up to `most`.
  void guess(Type type, std::size_t most);
  void guess(std::size_t bytes);

  /// 0 if it is small.
  std::size_t expected() const { return bytes_.load(std::memory_order_relaxed) & ~guessed; }

  /// Keeps the largest recent size. Small replies to a method that has only those write nothing.
  void note(std::size_t bytes) {
    const std::size_t before = bytes_.load(std::memory_order_relaxed);
    const std::size_t remembered = (before & guessed) != 0 ? 0 : before - before / 64;
    const std::size_t after = unless_small(std::max(bytes, remembered));
    if (after != before) bytes_.store(after, std::memory_order_relaxed);
  }

 private:
  static constexpr std::size_t guessed = std::size_t{1} << 63U;
  static std::size_t unless_small(std::size_t bytes) {
    return bytes > small_message_bytes ? bytes : 0;
  }

  std::atomic<std::size_t> bytes_ = 0;
};

}  // namespace byname::detail
