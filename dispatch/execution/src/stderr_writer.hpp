#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <string>

namespace byname::detail {

/// Writes lines to standard error on a thread of its own, so that a reader who stops reading stops
/// nobody else. Thread-safe. It must never be destroyed.
class StderrWriter {
 public:
  /// Lines that would make the backlog larger than this are dropped.
  static constexpr std::size_t most_backlog_bytes = std::size_t{4} << 20U;

  /// Starts the thread now, so that a shortage of threads can be logged later.
  void prepare();
  /// Queues a line, which ends in a newline. If it is `urgent` and nothing is in its way, it has
  /// been written when this returns: so it survives a crash, and keeps its place among other
  /// output.
  void write(std::string_view line, bool urgent);
  /// Waits until the backlog is written, or its reader has taken nothing for a second, or ten
  /// seconds have passed.
  void flush();

  std::uint64_t dropped_lines() const { return dropped_lines_; }

 private:
  bool start();
  [[noreturn]] void run();

  std::mutex mutex_;
  std::condition_variable queued_;
  std::condition_variable written_;
  /// Whole lines, joined up to the size that a pipe keeps apart from other writers' output.
  std::deque<std::string> chunks_;
  /// With the chunk that is being written.
  std::size_t backlog_bytes_ = 0;
  std::uint64_t chunks_written_ = 0;
  /// Set when `flush` has given up, until the reader moves again.
  bool stalled_ = false;
  bool started_ = false;
  std::atomic<std::uint64_t> dropped_lines_ = 0;
};

}  // namespace byname::detail
