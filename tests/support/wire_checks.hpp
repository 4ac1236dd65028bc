#pragma once

#include <gmock/gmock.h>

#include <byname/codec/codec.hpp>
#include <byname/reflection/names.hpp>
#include <byname/reflection/value.hpp>

// Records written by hand, and short ways to run the codec on them.

namespace byname::testing {

inline std::string varint(std::uint64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7U) bytes += static_cast<char>(value | 0x80U);
  return bytes + static_cast<char>(value);
}

/// A field's number, given as such or by its name.
struct Number {
  Number(int number) : value(static_cast<std::uint32_t>(number)) {}
  Number(const char* name) : value(number_from_name(name)) {}
  std::uint32_t value;
};

inline std::string tag(Number number, unsigned wire_type) {
  return varint(std::uint64_t{number.value} << 3U | wire_type);
}
inline std::string integer(Number number, std::int64_t value) {
  return tag(number, 0) + varint(static_cast<std::uint64_t>(value));
}
inline std::string sized(Number number, const std::string& body) {
  return tag(number, 2) + varint(body.size()) + body;
}

inline std::string outcome(const Status& status) {
  if (status.ok()) return "OK";
  return std::string(code_name(status.code())) + ' ' + std::string(status.message());
}

inline Status decode_into(Type type, std::string_view bytes, void* value, bool is_request = true) {
  Scratch scratch;
  Decoding decoding{scratch, is_request};
  return protobuf_codec(type)->decode(bytes, value, decoding);
}

template <class T>
T decoded(std::string_view bytes, bool is_request = true) {
  T value{};
  EXPECT_EQ(outcome(decode_into(type_of<T>(), bytes, &value, is_request)), "OK");
  return value;
}

template <class T>
std::string decode_outcome(std::string_view bytes) {
  T value{};
  return outcome(decode_into(type_of<T>(), bytes, &value));
}

template <class T>
std::string encoded(const T& value) {
  StringOutput output;
  EXPECT_EQ(outcome(protobuf_codec(type_of<T>())->encode(&value, output)), "OK");
  return output.take();
}

/// Also checks that a failure leaves the output as it was.
template <class T>
std::string encode_outcome(const T& value) {
  StringOutput output;
  output.append("before");
  const Status status = protobuf_codec(type_of<T>())->encode(&value, output);
  EXPECT_EQ(output.view().substr(0, status.ok() ? 6 : 99), "before");
  return outcome(status);
}

}  // namespace byname::testing
