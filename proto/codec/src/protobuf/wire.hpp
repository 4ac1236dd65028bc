#pragma once

#include <bit>
#include <byname/reflection/scalars.hpp>

// Protobuf's varints and records. A reader returns the position after what it read, or null if the
// bytes before `end` do not hold it.

namespace byname::pb {

static_assert(std::endian::native == std::endian::little, "byname: big-endian is not supported");

using detail::load;

template <class T>
void store(void* address, T value) {
  std::memcpy(address, &value, sizeof value);
}

enum class WireType : std::uint8_t { varint, fixed64, length, group, group_end, fixed32 };

constexpr WireType wire_type_in(std::uint64_t tag) { return static_cast<WireType>(tag & 7U); }
constexpr std::uint32_t number_in(std::uint64_t tag) {
  return static_cast<std::uint32_t>(tag >> 3U);
}

inline constexpr std::size_t longest_varint = 10;
/// For a tag and a scalar or a length, which are written with whole-word stores.
inline constexpr std::size_t record_room = 24;
inline constexpr std::uint64_t continuation_bits = 0x8080808080808080U;

struct Varint {
  const char* next;
  std::uint64_t value;
};

/// Goes on with a varint whose first `shift` bits are in `value`.
inline Varint read_varint_bytewise(const char* at, const char* end, std::uint64_t value = 0,
                                   unsigned shift = 0) {
#pragma GCC unroll 10
  for (; shift < 7 * longest_varint; shift += 7) {
    if (at == end) break;
    const std::uint64_t byte = load<std::uint8_t>(at++);
    value |= (byte & 0x7fU) << shift;
    if (byte < 0x80) return {at, value};
  }
  return {};
}

/// Joins the low seven bits of each byte.
constexpr std::uint32_t pack_septets(std::uint32_t bits) {
  bits = (bits & 0x007f007fU) | (bits & 0x7f007f00U) >> 1U;
  return (bits & 0x3fffU) | (bits >> 16U) << 14U;
}

/// The reverse, for the low 28 bits.
constexpr std::uint32_t spread_septets(std::uint32_t bits) {
  bits = (bits & 0x3fffU) | (bits & 0x0fffc000U) << 2U;
  return bits + (bits & 0x3f803f80U);
}

inline Varint read_varint(const char* at, const char* end) {
  if (at != end && load<std::int8_t>(at) >= 0) [[likely]] {
    return {at + 1, load<std::uint8_t>(at)};
  }
  if (end - at < 4) return read_varint_bytewise(at, end);
  const auto low = load<std::uint32_t>(at);
  if ((low & 0x8000U) == 0) return {at + 2, (low & 0x7fU) | (low & 0x7f00U) >> 1U};
  if ((low & 0x800000U) == 0) return {at + 3, pack_septets(low & 0xffffffU)};
  if ((low & 0x80000000U) == 0) return {at + 4, pack_septets(low)};
  if (end - at < 8 || (~load<std::uint32_t>(at + 4) & 0x80808080U) != 0) {
    return read_varint_bytewise(at + 4, end, pack_septets(low), 28);
  }
  const std::uint64_t high = pack_septets(load<std::uint32_t>(at + 4));
  return read_varint_bytewise(at + 8, end, pack_septets(low) | high << 28U, 56);
}

/// A signed integer travels sign-extended to 64 bits.
template <class T>
using Widened = std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>;

template <class T>
std::uint64_t load_bits(const void* value) {
  return static_cast<std::uint64_t>(Widened<T>{load<T>(value)});
}

/// Returns false, and stores nothing, if a varint's bits are out of the range of `T`.
template <class T>
bool store_bits(void* value, std::uint64_t bits) {
  if constexpr (std::is_same_v<T, bool>) {
    store(value, bits != 0);
    return true;
  } else {
    return detail::store_if_fits<T>(value, static_cast<Widened<T>>(bits));
  }
}

Varint read_up_to_five_bytes(const char* at, const char* end);

/// A tag or a length, which has 32 bits and at most five bytes.
inline Varint read_short_varint(const char* at, const char* end) {
  if (at != end && load<std::int8_t>(at) >= 0) [[likely]] {
    return {at + 1, load<std::uint8_t>(at)};
  }
  return read_up_to_five_bytes(at, end);
}

/// The bytes after a length. `first` is null if they are not all there.
struct ByteRange {
  const char* first;
  const char* end;

  std::size_t size() const { return static_cast<std::size_t>(end - first); }
};

inline ByteRange read_payload(const char* at, const char* end) {
  const auto [first, size] = read_short_varint(at, end);
  if (first == nullptr || size > static_cast<std::size_t>(end - first)) return {};
  return {first, first + size};
}

/// Passes the value of any record but a group.
inline const char* skip_value(WireType wire, const char* at, const char* end) {
  if (wire == WireType::length) return read_payload(at, end).end;
  if (wire == WireType::varint) return read_varint(at, end).next;
  if (wire == WireType::fixed64) return end - at >= 8 ? at + 8 : nullptr;
  return wire == WireType::fixed32 && end - at >= 4 ? at + 4 : nullptr;
}

/// Passes a record's tag and value, with groups nested at most `depth` deep.
const char* skip_record(const char* at, const char* end, int depth);

/// How many varints end within the payload.
std::size_t count_varints(ByteRange payload);

constexpr std::size_t varint_size(std::uint64_t value) {
  return (std::bit_width(value | 1U) * 9 + 64) / 64;
}

/// Writes no byte past the varint's own.
inline char* write_varint_bytewise(char* at, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7U) *at++ = static_cast<char>(value | 0x80U);
  *at = static_cast<char>(value);
  return at + 1;
}

/// May overwrite all of `longest_varint` bytes.
inline char* write_varint(char* at, std::uint64_t value) {
  if (value < 0x80) [[likely]] {
    *at = static_cast<char>(value);
    return at + 1;
  }
  if (value < 0x4000) {
    store(at, static_cast<std::uint16_t>(value + (value & 0x3f80U) + 0x80));
    return at + 2;
  }
  const std::uint32_t bits = spread_septets(static_cast<std::uint32_t>(value));
  if (value < 1U << 21U) {
    store(at, bits | 0x8080U);
    return at + 3;
  }
  if (value < 1U << 28U) {
    store(at, bits | 0x808080U);
    return at + 4;
  }
  store(at, bits | 0x80808080U);
  if (value >> 56U == 0) return write_varint_bytewise(at + 4, value >> 28U);
  store(at + 4, spread_septets(static_cast<std::uint32_t>(value >> 28U)) | 0x80808080U);
  // The top bit is both the ninth byte's continuation and the tenth byte.
  store(at + 8, static_cast<std::uint16_t>(value >> 56U | 0x100U));
  return at + 9 + (value >> 63U);
}

}  // namespace byname::pb
