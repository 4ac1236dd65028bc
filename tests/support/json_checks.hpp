#pragma once

#include <gmock/gmock.h>

#include <byname/codec/codec.hpp>
#include <byname/reflection/value.hpp>

namespace byname::json_test {

using ::testing::HasSubstr;
using ::testing::StartsWith;

/// The JSON, or the failure as "CODE: text".
inline std::string written(Type type, const void* value) {
  StringOutput output;
  const Status status = json_codec(type)->encode(value, output);
  if (status.ok()) return output.take();
  EXPECT_TRUE(output.empty());
  return std::string(code_name(status.code())) + ": " + std::string(status.message());
}

template <class T>
std::string written(const T& value) {
  return written(type_of<T>(), &value);
}

/// Decodes the text and writes the value again; or gives the text of an INVALID_ARGUMENT.
inline std::string reread(Type type, std::string_view text, void* value, bool strict = true) {
  // No padding and no terminator, so a sanitizer sees any read past the end.
  const std::vector<char> exact(text.begin(), text.end());
  Scratch scratch;
  Decoding decoding{.scratch = scratch, .refuse_unknown = strict};
  const Status status = json_codec(type)->decode({exact.data(), exact.size()}, value, decoding);
  if (status.ok()) return written(type, value);
  EXPECT_EQ(status.code(), Code::invalid_argument) << status.message();
  return std::string(status.message());
}

template <class T>
std::string reread(std::string_view text, bool strict = true) {
  const Box value(type_of<T>());
  return reread(type_of<T>(), text, value.address(), strict);
}

template <class T>
void expect_unchanged(std::initializer_list<std::string_view> texts) {
  for (const std::string_view text : texts) EXPECT_EQ(reread<T>(text), text);
}

template <class T>
void expect_refused(std::initializer_list<std::string_view> texts,
                    const std::string& reason = "expected") {
  for (const std::string_view text : texts) EXPECT_THAT(reread<T>(text), HasSubstr(reason)) << text;
}

inline std::string nested_arrays(std::size_t depth) {
  return std::string(depth, '[') + std::string(depth, ']');
}

}  // namespace byname::json_test
