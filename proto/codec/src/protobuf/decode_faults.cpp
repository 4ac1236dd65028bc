#include <fmt/ranges.h>

#include "protobuf/decoder.hpp"

namespace byname::pb {

std::nullptr_t MessageDecoder::malformed() {
  path_.fail(Code::internal, "malformed protobuf: a tag, varint or length is invalid or cut short");
  return nullptr;
}

std::nullptr_t MessageDecoder::out_of_range(Type type, std::uint64_t bits) {
  // No sender means a narrow integer to be 2^63 or more: that is a negative number.
  path_.expected(type.name(), type.data().is_flags
                                  ? std::to_string(bits)
                                  : std::to_string(static_cast<std::int64_t>(bits)));
  return nullptr;
}

void MessageDecoder::unknown_field(const Node& message, std::uint32_t number) {
  constexpr std::size_t most_listed = 12;
  std::vector<std::string> known;
  for (const Slot& slot : message.fields()) {
    if (slot.name.empty()) continue;
    if (known.size() == most_listed) {
      known.emplace_back("...");
      break;
    }
    known.push_back(fmt::format("{} = {}", slot.name, slot.number));
  }
  path_.fail(fmt::format("unknown field number {}{}{}", number,
                         known.empty() ? "" : "; the fields are ", fmt::join(known, ", ")));
}

void MessageDecoder::wrong_wire_type(const Slot& slot, WireType wire) {
  static constexpr std::array<std::string_view, 6> names{
      "a varint", "a 64-bit value", "a length-delimited value", "a group", "", "a 32-bit value"};
  path_.expected(slot.node->type.wire().name(), names[static_cast<std::size_t>(wire)]);
  path_.in_field(slot.name);
}

}  // namespace byname::pb
