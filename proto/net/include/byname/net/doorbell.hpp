#pragma once

#include <poll.h>
#include <unistd.h>

#include <byname/net/timer.hpp>
#include <span>
#include <utility>

// Waiting for sockets on any thread, with no event loop.

namespace byname::detail {

/// Owns a file descriptor, or none if that is negative.
class FileDescriptor {
 public:
  explicit FileDescriptor(int number = -1) : number_(number) {}
  FileDescriptor(FileDescriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  FileDescriptor& operator=(FileDescriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~FileDescriptor() {
    if (number_ >= 0) ::close(number_);
  }

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

/// Ends another thread's `await_events`. It stays rung until it is cleared.
class Doorbell {
 public:
  /// Throws `std::system_error` if the process has no descriptor left.
  Doorbell();

  void ring() const;
  void clear() const;
  pollfd interest() const { return {event_.get(), POLLIN, 0}; }

 private:
  FileDescriptor event_;
};

/// Sleeps until one of `interests` is ready, and returns true; or until the time or a signal.
bool await_events(std::span<pollfd> interests, Clock::time_point until);

}  // namespace byname::detail
