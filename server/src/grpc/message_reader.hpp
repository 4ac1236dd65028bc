#pragma once

#include "pipeline/hold.hpp"
#include "pipeline/messages.hpp"

namespace byname::detail {

/// Cuts a request's bytes into gRPC messages, wherever the frames happened to break.
class MessageReader {
 public:
  /// `accepts_compressed` says whether the request named an encoding that we can inflate.
  MessageReader(Lane& lane, const Peer& peer, bool accepts_compressed)
      : lane_(lane), accepts_compressed_(accepts_compressed), hold_(lane, peer) {}

  /// Takes bytes off `input`, up to the end of the next message. Returns that message, inflated and
  /// with its prefix, for the caller to empty; or null if it needs more. A length over the limit is
  /// refused before any memory is taken for it.
  Result<Buffer*> next(std::string_view& input, Claim claim);

  bool inside_message() const { return !message_.empty(); }

 private:
  /// Moves input to the message until that has `size` bytes, and says whether it has.
  bool fill(std::string_view& input, std::size_t size);
  Status check_prefix();
  Status inflate();

  Lane& lane_;
  const bool accepts_compressed_;
  Buffer message_;
  Hold hold_;
};

}  // namespace byname::detail
