// Gives the same bytes to byname's decoder and to libprotobuf. The first byte picks a type.

#include <cstdio>

#include "support/protobuf_reference.hpp"
#include "support/random_value.hpp"
#include "support/type_zoo.hpp"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

namespace byname::testing {
namespace {

struct Subject {
  explicit Subject(Type of) : type(of), codec(protobuf_codec(of)), reference(of) {}

  Type type;
  std::unique_ptr<const Codec> codec;
  Reference reference;
};

Subject& subject_for(std::uint8_t choice) {
  static std::deque<Subject> subjects = [] {
    const std::vector<Type> types = zoo::all_types();
    return std::deque<Subject>(types.begin(), types.end());
  }();
  return subjects[choice % subjects.size()];
}

void require(bool holds, const Subject& subject, const char* claim) {
  if (holds) return;
  std::printf("For %s it is false that %s\n", subject.type.name().c_str(), claim);
  std::fflush(stdout);
  std::abort();
}

/// libprotobuf drops the bits of a five-byte tag past 32, which byname refuses.
bool may_hold_oversized_tag(std::string_view input) {
  std::size_t continued = 0;
  for (const char c : input) {
    const auto byte = static_cast<unsigned char>(c);
    if (continued >= 4 && byte >= 0x10 && byte < 0x80) return true;
    continued = byte >= 0x80 ? continued + 1 : 0;
  }
  return false;
}

void compare(Subject& subject, std::string_view input) {
  Scratch scratch;
  Decoding decoding{scratch, false};
  const Box value(subject.type);
  const Status status = subject.codec->decode(input, value.address(), decoding);
  const auto message = subject.reference.make();
  const bool is_protobuf = message->ParseFromArray(input.data(), static_cast<int>(input.size()));
  if (!status.ok()) {
    // byname also refuses values that do not fit its types, but never as malformed.
    return require(!is_protobuf || status.code() != Code::internal || may_hold_oversized_tag(input),
                   subject, "what libprotobuf parses is well-formed");
  }
  require(is_protobuf, subject, "what byname accepts, libprotobuf accepts");

  const auto gives_value = [&](const std::string& bytes) {
    const Box again(subject.type);
    return subject.codec->decode(bytes, again.address(), decoding).ok() &&
           compare_values(subject.type, value.address(), again.address()) == 0;
  };
  require(gives_value(message->SerializeAsString()), subject, "both read the same value");
  StringOutput output;
  require(subject.codec->encode(value.address(), output).ok(), subject, "it can be sent back");
  const std::string echo = output.take();
  require(message->ParseFromString(echo) && gives_value(echo), subject, "the echo is the value");
}

/// Blind mutation rarely finds a field's number, so valid messages are added to the input.
std::size_t append_valid_message(std::uint8_t* data, std::size_t size, std::size_t room,
                                 unsigned seed) {
  const Subject& subject = subject_for(data[0]);
  StringOutput output;
  subject.codec->encode(RandomValues(seed).make(subject.type).address(), output).check();
  return size + output.view().copy(reinterpret_cast<char*>(data + size), room - size);
}

}  // namespace
}  // namespace byname::testing

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t room, unsigned seed) {
  if (size == 0 || size > room || seed % 8 > 1) return LLVMFuzzerMutate(data, size, room);
  return byname::testing::append_valid_message(data, seed % 8 == 0 ? 1 : size, room, seed);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  byname::testing::compare(byname::testing::subject_for(data[0]),
                           {reinterpret_cast<const char*>(data) + 1, size - 1});
  return 0;
}
