#pragma once

#include "budget/intake.hpp"
#include "pipeline/lane.hpp"
#include "pipeline/messages.hpp"

namespace byname::detail {

/// Cuts a request's bytes into gRPC messages, wherever the frames happened to break.
class MessageReader {
 public:
  /// `accepts_compressed` says whether the request named an encoding that we can inflate.
  MessageReader(Lane& lane, bool accepts_compressed)
      : lane_(lane), accepts_compressed_(accepts_compressed) {}

  /// Takes bytes off `input`, up to the end of the next message. Returns that message, with its
  /// prefix, for the caller to empty; or null if it needs more. A length over the limit is refused
  /// before any memory is taken for it, and room for any other is asked of `intake`.
  Result<Buffer*> next(std::string_view& input, Intake& intake);

  bool inside_message() const { return !message_.empty(); }
  /// How much of the message has yet to come; 0 until its length is known.
  std::size_t missing() const {
    return message_.size() < message_prefix_size ? 0 : whole_size() - message_.size();
  }

 private:
  std::size_t whole_size() const { return message_prefix_size + message_length(message_.data()); }
  /// Moves input to the message until that has `size` bytes, and says whether it has.
  bool fill(std::string_view& input, std::size_t size);
  Status check_prefix();

  Lane& lane_;
  const bool accepts_compressed_;
  Buffer message_;
};

}  // namespace byname::detail
