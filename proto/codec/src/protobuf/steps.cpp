#include "protobuf/steps.hpp"

#include <byname/codec/utf8.hpp>

#include "protobuf/short_text.hpp"

namespace byname::pb {
namespace {

/// Text up to this long is handled by a step, if it is ASCII.
constexpr std::size_t longest_short_text = 64;

// Each sort of scalar has `read` and `write`, which return the position after it, or null to give
// up; and `is_zero`.

template <class T>
struct Integer {
  static const char* read(const Slot& /*slot*/, const char* at, const char* end, void* value) {
    const auto [next, bits] = read_varint(at, end);
    return next != nullptr && store_bits<T>(value, bits) ? next : nullptr;
  }
  static char* write(const Slot& /*slot*/, const void* value, char* at, const char* /*limit*/) {
    return write_varint(at, load_bits<T>(value));
  }
  static bool is_zero(const void* value) { return load<T>(value) == T{}; }
};

/// Its values from 0 to 63, in the unsigned integer `T` of its size.
template <class T>
struct Enumeration : Integer<T> {
  static const char* read(const Slot& slot, const char* at, const char* end, void* value) {
    if (at == end || !slot.node->declares_small(load<std::uint8_t>(at))) return nullptr;
    store<T>(value, load<std::uint8_t>(at));
    return at + 1;
  }
  static char* write(const Slot& slot, const void* value, char* at, const char* /*limit*/) {
    if (!slot.node->declares_small(load<T>(value))) return nullptr;
    *at = static_cast<char>(load<T>(value));
    return at + 1;
  }
};

/// A float, as the integer `T` of its size.
template <class T>
struct Fixed : Integer<T> {
  static const char* read(const Slot& /*slot*/, const char* at, const char* end, void* value) {
    if (static_cast<std::size_t>(end - at) < sizeof(T)) return nullptr;
    store(value, load<T>(at));
    return at + sizeof(T);
  }
  static char* write(const Slot& /*slot*/, const void* value, char* at, const char* /*limit*/) {
    store(at, load<T>(value));
    return at + sizeof(T);
  }
};

template <class T>
struct Text {
  static const char* read(const Slot& slot, const char* at, const char* end, void* value) {
    constexpr bool is_view = std::is_same_v<T, std::string_view>;
    const std::size_t longest = is_view ? longest_short_text : std::string().capacity();
    if (at == end) return nullptr;
    const std::size_t size = load<std::uint8_t>(at++);
    if (size > longest || size > static_cast<std::size_t>(end - at)) return nullptr;
    if (slot.is_utf8 && !detail::is_ascii({at, size})) return nullptr;
    auto* text = static_cast<T*>(value);
    if constexpr (is_view) {
      *text = {at, size};
    } else if (!assign_short(*text, {at, size})) {
      return nullptr;
    }
    return at + size;
  }
  static char* write(const Slot& slot, const void* value, char* at, const char* limit) {
    const std::string_view text = *static_cast<const T*>(value);
    if (text.size() > longest_short_text || std::ssize(text) >= limit - at) return nullptr;
    if (slot.is_utf8 && !detail::is_ascii(text)) return nullptr;
    *at++ = static_cast<char>(text.size());
    copy_short(at, text.data(), text.size());
    return at + text.size();
  }
  static bool is_zero(const void* value) { return static_cast<const T*>(value)->empty(); }
};

/// Every number that comes from a name has a tag of three bytes, which a step then need not look
/// up.
constexpr std::size_t usual_tag_size = 3;

template <bool has_usual_tag>
std::size_t tag_size_of(const Slot& slot) {
  return has_usual_tag ? usual_tag_size : slot.tag_size;
}

template <class Scalar, bool has_usual_tag>
[[gnu::flatten]] ReadCursor read_step(const Slot* slot, const char* at, const char* end,
                                      std::byte* owner) {
  if ((has_usual_tag && end - at <= std::ptrdiff_t{usual_tag_size}) || !slot->matches(at, end))
      [[unlikely]] {
    return {slot, at};
  }
  const char* next =
      Scalar::read(*slot, at + tag_size_of<has_usual_tag>(*slot), end, owner + slot->offset);
  if (next == nullptr) [[unlikely]] {
    return {slot, at};
  }
  ++slot;
  if (next == end) return {slot, next};
  return slot->read(slot, next, end, owner);
}

template <class Scalar, bool has_usual_tag, bool omits_zero>
[[gnu::flatten]] WriteCursor write_step(const Slot* slot, char* at, const char* limit,
                                        const std::byte* owner) {
  const void* value = owner + slot->offset;
  if (!omits_zero || !Scalar::is_zero(value)) {
    if (static_cast<std::size_t>(limit - at) < record_room) [[unlikely]] {
      return {slot, at};
    }
    store(at, slot->tag_bytes);
    char* next = Scalar::write(*slot, value, at + tag_size_of<has_usual_tag>(*slot), limit);
    if (next == nullptr) [[unlikely]] {
      return {slot, at};
    }
    at = next;
  }
  ++slot;
  return slot->write(slot, at, limit, owner);
}

template <class Scalar>
void use(Slot& slot) {
  const bool has_usual_tag = slot.tag_size == usual_tag_size;
  if (!slot.deferred)
    slot.read = has_usual_tag ? &read_step<Scalar, true> : &read_step<Scalar, false>;
  slot.write = has_usual_tag ? &write_step<Scalar, true, false> : &write_step<Scalar, false, false>;
  if (slot.omits_zero) slot.write = &write_step<Scalar, false, true>;
}

}  // namespace

void set_steps(Slot& slot) {
  slot.read = [](const Slot* at_slot, const char* at, const char*, std::byte*) {
    return ReadCursor{at_slot, at};
  };
  slot.write = [](const Slot* at_slot, char* at, const char*, const std::byte*) {
    return WriteCursor{at_slot, at};
  };
  if (slot.node == nullptr) return;
  switch (slot.node->op) {
    case Op::integer:
      return with_integer(slot.node->type.kind(), [&]<class T>(T) { use<Integer<T>>(slot); });
    case Op::real:
      return slot.wire == WireType::fixed32 ? use<Fixed<std::uint32_t>>(slot)
                                            : use<Fixed<std::uint64_t>>(slot);
    case Op::enumeration:
      if (slot.node->type.size() == 1) use<Enumeration<std::uint8_t>>(slot);
      if (slot.node->type.size() == 4) use<Enumeration<std::uint32_t>>(slot);
      return;
    case Op::std_string: return use<Text<std::string>>(slot);
    case Op::std_string_view: return use<Text<std::string_view>>(slot);
    default: return;
  }
}

}  // namespace byname::pb
