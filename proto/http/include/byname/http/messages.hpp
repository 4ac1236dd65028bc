#pragma once

#include <boost/endian/conversion.hpp>
#include <byname/codec/codec.hpp>
#include <byname/memory/buffer.hpp>

// Messages pass between the pipeline and transports back to back in one buffer, each after a flag
// byte and a big-endian length. That is gRPC's framing, so gRPC sends a buffer as it is.

namespace byname::detail {

inline constexpr std::size_t message_prefix_size = 5;

/// UNKNOWN for a number that is no code.
inline Code to_code(int number) {
  return static_cast<std::size_t>(number) < code_count ? static_cast<Code>(number) : Code::unknown;
}

struct Message {
  std::string_view bytes;
  /// Inbound: it is compressed still. Outbound: the method wants it compressed, and it is not yet.
  bool compressed = false;
};

inline std::size_t message_length(const char* prefix) {
  return boost::endian::load_big_u32(reinterpret_cast<const unsigned char*>(prefix) + 1);
}

inline void write_message_prefix(char* prefix, std::size_t length, bool compressed) {
  prefix[0] = compressed ? 1 : 0;
  boost::endian::store_big_u32(reinterpret_cast<unsigned char*>(prefix) + 1,
                               static_cast<std::uint32_t>(length));
}

/// Takes the first message off `messages`, which holds one or more whole ones.
inline Message pop_message(std::string_view& messages) {
  const Message first{messages.substr(message_prefix_size, message_length(messages.data())),
                      messages[0] != 0};
  messages.remove_prefix(message_prefix_size + first.bytes.size());
  return first;
}

inline void append_message(Buffer& messages, Message message) {
  write_message_prefix(messages.reserve(message_prefix_size + message.bytes.size()),
                       message.bytes.size(), message.compressed);
  messages.set_size(messages.size() + message_prefix_size);
  messages.append(message.bytes);
}

/// Leaves only the bytes of the one message that it holds.
inline void drop_message_prefix(Buffer& message) {
  message.set_size(message.size() - message_prefix_size);
  std::memmove(message.data(), message.data() + message_prefix_size, message.size());
}

/// Makes `message` the encoding of `value`, with its prefix. It begins with `lead` unset bytes.
inline Status encode_message(const Codec& codec, const void* value, bool compressed,
                             Buffer& message, std::size_t lead = 0) {
  message.set_size(0);
  message.reserve(message_prefix_size + lead);
  message.set_size(message_prefix_size + lead);
  Status status = codec.encode(value, message);
  const std::size_t length = message.size() - message_prefix_size;
  if (length > max_output_bytes) return {Code::resource_exhausted, "the reply is over 2 GiB"};
  write_message_prefix(message.data(), length, compressed);
  return status;
}

}  // namespace byname::detail
