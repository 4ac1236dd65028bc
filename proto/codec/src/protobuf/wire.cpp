#include "protobuf/wire.hpp"

namespace byname::pb {

Varint read_up_to_five_bytes(const char* at, const char* end) {
  const Varint read = read_varint_bytewise(at, end - at > 5 ? at + 5 : end);
  return read.value <= UINT32_MAX ? read : Varint{};
}

const char* skip_record(const char* at, const char* end, int depth) {
  const auto [value, tag] = read_short_varint(at, end);
  if (value == nullptr || number_in(tag) == 0) return nullptr;
  if (wire_type_in(tag) != WireType::group) return skip_value(wire_type_in(tag), value, end);
  if (depth <= 0) return nullptr;
  const std::uint64_t closing_tag = tag + 1;
  for (at = value; at != nullptr; at = skip_record(at, end, depth - 1)) {
    if (const Varint inner = read_short_varint(at, end); inner.value == closing_tag) {
      return inner.next;
    }
  }
  return nullptr;
}

std::size_t count_varints(ByteRange payload) {
  std::size_t count = 0;
  const char* at = payload.first;
  for (; payload.end - at >= 8; at += 8) {
    const std::uint64_t stops = (~load<std::uint64_t>(at) & continuation_bits) >> 7U;
    count += stops * 0x0101010101010101U >> 56U;
  }
  for (; at != payload.end; ++at) count += load<std::int8_t>(at) >= 0 ? 1 : 0;
  return count;
}

}  // namespace byname::pb
