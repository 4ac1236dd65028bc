#include "stderr_writer.hpp"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <byname/execution/threads.hpp>
#include <chrono>
#include <climits>

namespace byname::detail {
namespace {

constexpr std::chrono::milliseconds longest_urgent_wait(250);
constexpr std::chrono::seconds longest_stall_in_flush(1);
constexpr std::chrono::seconds longest_flush(10);

bool stderr_has_room(int within_millis) {
  pollfd wanted{STDERR_FILENO, POLLOUT, 0};
  return poll(&wanted, 1, within_millis) > 0;
}

/// Returns what could not be written.
std::string_view write_to_stderr(std::string_view text) {
  while (!text.empty()) {
    if (const ssize_t size = ::write(STDERR_FILENO, text.data(), text.size()); size >= 0) {
      text.remove_prefix(static_cast<std::size_t>(size));
    } else if (errno == EAGAIN) {
      stderr_has_room(-1);
    } else if (errno != EINTR) {
      break;
    }
  }
  return text;
}

}  // namespace

void StderrWriter::prepare() {
  const std::lock_guard lock(mutex_);
  start();
}

void StderrWriter::write(std::string_view line, bool urgent) {
  std::unique_lock lock(mutex_);
  const bool is_next = backlog_bytes_ == 0;
  if (!start() || (!is_next && backlog_bytes_ + line.size() > most_backlog_bytes)) {
    ++dropped_lines_;
    return;
  }
  if (chunks_.empty() || chunks_.back().size() + line.size() > PIPE_BUF) chunks_.emplace_back();
  chunks_.back() += line;
  backlog_bytes_ += line.size();
  queued_.notify_one();
  if (urgent && is_next && stderr_has_room(0)) {
    written_.wait_for(lock, longest_urgent_wait,
                      [this, before = chunks_written_] { return chunks_written_ != before; });
  }
}

void StderrWriter::flush() {
  std::unique_lock lock(mutex_);
  const auto end = std::chrono::steady_clock::now() + longest_flush;
  while (backlog_bytes_ > 0 && !stalled_ && std::chrono::steady_clock::now() < end) {
    stalled_ = !written_.wait_for(lock, longest_stall_in_flush, [this, before = chunks_written_] {
      return chunks_written_ != before;
    });
  }
}

bool StderrWriter::start() {
  if (started_) return true;
  try {
    start_thread("byname-log", [this] { run(); });
  } catch (const std::system_error&) {
    return false;
  }
  started_ = true;
  return true;
}

void StderrWriter::run() {
  for (std::unique_lock lock(mutex_);;) {
    queued_.wait(lock, [this] { return !chunks_.empty(); });
    const std::string chunk = std::move(chunks_.front());
    chunks_.pop_front();
    lock.unlock();
    dropped_lines_ += std::ranges::count(write_to_stderr(chunk), '\n');
    lock.lock();
    backlog_bytes_ -= chunk.size();
    ++chunks_written_;
    stalled_ = false;
    written_.notify_all();
  }
}

}  // namespace byname::detail
