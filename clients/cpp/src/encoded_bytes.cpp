#include <byname/client/detail/encoded_bytes.hpp>
#include <byname/http/messages.hpp>

namespace byname::detail::remote {

void EncodedBytes::start(Buffer& draft) {
  static_assert(prefix_size == message_prefix_size);
  draft.set_size(0);
  draft.reserve(prefix_size);
  draft.set_size(prefix_size);
}

EncodedBytes EncodedBytes::finish(Buffer& draft) {
  constexpr std::size_t largest_copied = std::size_t{64} << 10U;
  if (draft.capacity() <= largest_copied) {
    return EncodedBytes(std::string(draft.view().substr(prefix_size)));
  }
  write_message_prefix(draft.data(), draft.size() - prefix_size, false);
  EncodedBytes large;
  large.framed_ = std::make_shared<const Buffer>(std::move(draft));
  return large;
}

}  // namespace byname::detail::remote
