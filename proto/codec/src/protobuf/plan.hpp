#pragma once

#include <byname/reflection/type.hpp>

#include "protobuf/wire.hpp"

// The tables that drive the decoder and the encoder, compiled once from a type.

namespace byname::pb {

enum class Op : std::uint8_t {
  integer,  ///< bool too
  real,     ///< a float; in an array, also an integer of fixed width
  enumeration,
  std_string,
  std_string_view,
  text,     ///< any other string or bytes, through its accessor
  json,     ///< a string of JSON text
  message,  ///< a struct, a tuple, void or a wrapper
  variant,
  array,  ///< its slots, `shape` and `data`, lie in no value
  time,   ///< `element` is the message of its `TimeParts`
  converted,
  optional,
  list,
  map,  ///< `element` is the message of an entry
};

/// Calls `use` with a zero of the C++ type that an `Op::integer` of this kind has.
template <class Use>
[[gnu::always_inline]] inline auto with_integer(Kind kind, Use use) {
  switch (kind) {
    case Kind::boolean: return use(bool{});
    case Kind::int8: return use(std::int8_t{});
    case Kind::int16: return use(std::int16_t{});
    case Kind::int32: return use(std::int32_t{});
    case Kind::int64: return use(std::int64_t{});
    case Kind::uint8: return use(std::uint8_t{});
    case Kind::uint16: return use(std::uint16_t{});
    case Kind::uint32: return use(std::uint32_t{});
    default: return use(std::uint64_t{});
  }
}

struct Node;
struct Slot;

/// The slot at which a run of steps stopped, and the position of its record.
template <class Position>
struct Cursor {
  const Slot* slot;
  Position at;
};
using ReadCursor = Cursor<const char*>;
using WriteCursor = Cursor<char*>;

/// One field of a message.
struct Slot {
  /// See steps.hpp.
  ReadCursor (*read)(const Slot*, const char* at, const char* end, std::byte* owner) = nullptr;
  WriteCursor (*write)(const Slot*, char* at, const char* limit, const std::byte* owner) = nullptr;
  std::size_t offset = 0;
  /// The tag as it is written, and the bytes of a 32-bit load that it covers. No load matches the
  /// initial values, so a slot with a longer tag, or the one that ends a message, is never guessed.
  std::uint32_t guess = 1;
  std::uint32_t guess_mask = 0;
  std::uint64_t tag_bytes = 0;
  std::uint8_t tag_size = 0;
  /// The node's, repeated to save a load.
  WireType wire = WireType::length;
  bool is_utf8 = false;
  bool omits_zero = false;
  /// It is read once all its records are known, from run number `run`.
  bool deferred = false;
  /// It has no name, so no default: if absent, it is read as zero or empty.
  bool unnamed = false;
  /// Its owner gives it contents that `make_blank` must remove.
  bool prefilled = false;
  std::uint32_t number = 0;
  std::uint32_t run = 0;
  /// Null in the slot that ends a message.
  const Node* node = nullptr;
  /// For a field that is not deferred and needs settling: its bit in `Node::must_see`.
  std::uint64_t bit = 0;
  std::uint64_t earlier_bits = 0;
  /// Null in wrappers and map entries.
  const Field* field = nullptr;
  std::string_view name;

  bool matches(const char* at, const char* end) const {
    if (end - at >= 4) [[likely]] {
      return (load<std::uint32_t>(at) & guess_mask) == guess;
    }
    return end - at >= 2 && (load<std::uint16_t>(at) & guess_mask) == guess;
  }
  bool ends_message() const { return node == nullptr; }
};

/// How one type travels.
struct Node {
  Op op = Op::message;
  /// Of its records; a list that can be packed is.
  WireType wire = WireType::length;
  bool is_utf8 = false;
  ListAccess::Style style = ListAccess::Style::container;
  Type type;
  const Node* element = nullptr;
  /// Its `heap_per_part`, and the `heap_per_alternative` of each of a variant's alternatives.
  std::size_t heap_cost = 0;
  std::vector<std::size_t> alternative_heaps;
  /// Its `float_keys_of`.
  Type float_keys;
  /// Which of 0 to 63 an enumeration declares.
  std::uint64_t small_values = 0;
  /// In number order, then one that no tag matches.
  std::vector<Slot> slots;
  /// In run order.
  std::vector<const Slot*> deferred;
  std::uint64_t must_see = 0;

  std::span<const Slot> fields() const { return {slots.data(), slots.size() - 1}; }
  bool is_packed() const { return element->wire != WireType::length; }
  bool declares_small(std::uint64_t value) const {
    return value < 64 && (small_values >> value & 1U) != 0;
  }
  bool declares(std::int64_t value) const {
    return declares_small(static_cast<std::uint64_t>(value)) || is_declared(type, value);
  }
};

class Plan {
 public:
  explicit Plan(Type type);

  /// A message, or a conversion to one.
  const Node& root() const { return *root_; }
  std::span<const std::unique_ptr<Node>> nodes() const { return nodes_; }

 private:
  std::vector<std::unique_ptr<Node>> nodes_;
  const Node* root_;
};

/// Empties the parts of a value that a sender expresses by leaving them out: lists, maps, optionals
/// and plain proto3 fields. Returns whether any held something.
bool make_blank(const Node& node, void* value);

}  // namespace byname::pb
