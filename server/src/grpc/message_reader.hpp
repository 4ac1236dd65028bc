#pragma once

#include "pipeline/lane.hpp"
#include "pipeline/messages.hpp"

namespace byname::detail {

/// Cuts a request's bytes into gRPC messages, wherever the frames happened to break.
class MessageReader {
 public:
  /// `accepts_compressed` says whether the request named an encoding that we can inflate.
  MessageReader(Lane& lane, const Peer& peer, bool accepts_compressed)
      : lane_(lane), accepts_compressed_(accepts_compressed), hold_(lane, peer) {}

  /// A whole, inflated message. Its bytes lie in the input unless `owned` holds them.
  struct Read {
    Message message;
    Buffer owned;
  };

  /// Takes bytes off `input`, up to the end of the next message. Nothing if it needs more. A length
  /// over the limit is refused before any memory is taken for it.
  Result<std::optional<Read>> next(std::string_view& input);
  bool inside_message() const { return prefix_size_ > 0; }

 private:
  Status check_prefix();
  Result<std::optional<Read>> finish(std::string_view bytes);

  Lane& lane_;
  const bool accepts_compressed_;
  std::array<char, message_prefix_size> prefix_{};
  std::size_t prefix_size_ = 0;
  Buffer partial_;
  Hold hold_;
};

}  // namespace byname::detail
