// Decodes text as a type and in a JSON format that its first byte picks, and compares with
// Boost.JSON.

#include <byname/codec/codec.hpp>

#include "fuzz/json_reference.hpp"
#include "support/random_value.hpp"
#include "support/type_zoo.hpp"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

namespace byname::testing {
namespace {

const std::pair<Type, std::unique_ptr<const Codec>>& type_and_codec(std::uint8_t choice) {
  static const auto all = [] {
    std::vector<std::pair<Type, std::unique_ptr<const Codec>>> made;
    for (const Format format : {Format::json, Format::protobuf_json}) {
      for (const Type type : zoo::all_types()) made.emplace_back(type, make_codec(format, type));
    }
    return made;
  }();
  return all[choice % all.size()];
}

void check_decoding(std::string_view input) {
  if (input.empty()) return;
  const auto& [type, codec] = type_and_codec(input[0]);
  const std::string_view text = input.substr(1);
  Scratch scratch;
  Decoding decoding{scratch, false};
  const Box value(type);
  const Status status = codec->decode(text, value.address(), decoding);
  if (!status.ok()) {
    require(status.code() == Code::invalid_argument, "bad input is INVALID_ARGUMENT");
    return;
  }
  require(type.kind() == Kind::none || reference_parse(text), "what byname accepts is JSON");
  StringOutput echo;
  // Rounding can carry a floating-point duration just past the end of the range.
  if (!codec->encode(value.address(), echo).ok()) {
    return require(type.kind() == Kind::duration, "it can be sent back");
  }
  require(reference_parse(echo.view()).has_value(), "what byname writes is JSON");
  const Box again(type);
  require(codec->decode(echo.view(), again.address(), decoding).ok() &&
              compare_values(type, value.address(), again.address()) == 0,
          "the echo is the value");
}

/// Blind mutation rarely finds a type's keys, so some inputs start again from a valid value.
std::size_t write_valid_value(std::uint8_t* data, std::size_t room, unsigned seed) {
  const auto& [type, codec] = type_and_codec(data[0]);
  StringOutput text;
  codec->encode(RandomValues(seed).make(type).address(), text).check();
  return 1 + text.view().copy(reinterpret_cast<char*>(data + 1), room - 1);
}

}  // namespace
}  // namespace byname::testing

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t room, unsigned seed) {
  return size > 0 && seed % 16 == 0 ? byname::testing::write_valid_value(data, room, seed)
                                    : LLVMFuzzerMutate(data, size, room);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return byname::testing::run_check(data, size, byname::testing::check_decoding);
}
