#pragma once

#include <byname/codec/scratch.hpp>
#include <byname/memory/output.hpp>
#include <byname/reflection/status.hpp>

namespace byname {

enum class Format : std::uint8_t { protobuf, json, protobuf_json, json_with_int64_strings };
inline constexpr std::size_t format_count = 4;

/// How JSON is to hold a 64-bit integer. JavaScript's own parser rounds a large number.
enum class Int64As : std::uint8_t { number, string };

/// The deepest nesting that a codec reads or writes.
inline constexpr int max_nesting = 100;
/// Protobuf's own limit. It also ends a value whose shared pointers multiply it without a cycle.
inline constexpr std::size_t max_output_bytes = INT32_MAX;

/// The rules of one decode, and what it used.
struct Decoding {
  /// Views in the value point here or into the input; both must outlive the value.
  Scratch& scratch;
  /// Requests refuse unknown JSON keys, and unknown field numbers from 20000 up. Replies skip them.
  bool refuse_unknown = true;
  /// Past this much heap for the value, decoding stops with RESOURCE_EXHAUSTED. So it does past
  /// half as many collisions between the keys of its hash tables.
  std::size_t max_value_bytes = std::size_t{128} << 20U;
  /// Grows by about the heap that the value took.
  std::size_t value_bytes = 0;
  /// Grows by the collisions between its keys.
  std::size_t collisions = 0;
};

/// Reads and writes whole messages of one type. Immutable, so threads may share it.
///
/// A conversion hook's `std::invalid_argument` or `Error` becomes a status with the value's path.
/// Anything else that a hook or a constructor throws passes through.
class Codec {
 public:
  virtual ~Codec() = default;

  /// `value` is live and holds the type's initial value; it stays live after a failure. Absent
  /// fields take their default, and an absent `required` one fails. A bad value is
  /// INVALID_ARGUMENT with its path; bytes that are not protobuf are INTERNAL, as gRPC requires.
  virtual Status decode(std::string_view input, void* value, Decoding& decoding) const = 0;

  /// Appends the message. A value that cannot travel is INTERNAL with its path, and one that
  /// takes `output` past `max_output_bytes` is RESOURCE_EXHAUSTED. A failure, or an exception,
  /// leaves `output` at the size that it had.
  virtual Status encode(const void* value, Output& output) const = 0;
};

/// A struct is the message itself, void is an empty one, and any other type is the field
/// `result = 1`. The type must have passed `check_wire_type`, and must outlive the codec.
std::unique_ptr<const Codec> protobuf_codec(Type type);

/// The bare JSON value, and `null` for void. An overlay struct, which is a call's arguments, is
/// also read from an array by position, and from empty input or `null` as no arguments.
std::unique_ptr<const Codec> json_codec(Type type, Int64As int64 = Int64As::number);

/// The message of `protobuf_codec`, in the JSON that protobuf defines for its schema.
std::unique_ptr<const Codec> protobuf_json_codec(Type type);

inline std::unique_ptr<const Codec> make_codec(Format format, Type type) {
  if (format == Format::protobuf_json) return protobuf_json_codec(type);
  if (format == Format::json_with_int64_strings) return json_codec(type, Int64As::string);
  return format == Format::json ? json_codec(type) : protobuf_codec(type);
}

}  // namespace byname
