#include <fmt/compile.h>
#include <unistd.h>

#include <algorithm>
#include <byname/call/objects/reference_id.hpp>
#include <charconv>
#include <system_error>

namespace byname::detail {

ReferenceId ReferenceId::random() {
  // As many as one call to the kernel may give.
  thread_local std::array<ReferenceId, 16> unused;
  thread_local std::size_t left = 0;
  if (left == 0) {
    if (getentropy(unused.data(), sizeof unused) != 0) {
      throw std::system_error(errno, std::system_category(), "getentropy");
    }
    left = unused.size();
  }
  return unused[--left];
}

std::optional<ReferenceId> ReferenceId::parse(std::string_view text) {
  constexpr std::size_t digits = 16;
  const auto is_digit = [](char c) { return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'f'); };
  if (text.size() != 2 * digits || !std::ranges::all_of(text, is_digit)) return std::nullopt;
  ReferenceId id;
  for (std::uint64_t& half : id.bits) {
    std::from_chars(text.data(), text.data() + digits, half, 16);
    text.remove_prefix(digits);
  }
  return id;
}

std::string ReferenceId::text() const {
  return fmt::format(FMT_COMPILE("{:016x}{:016x}"), bits[0], bits[1]);
}

std::size_t ReferenceId::hash() const {
  static const ReferenceId seed = random();
  const auto product = static_cast<__uint128_t>(bits[0] ^ seed.bits[0]) * (bits[1] ^ seed.bits[1]);
  return static_cast<std::size_t>(product >> 64U) ^ static_cast<std::size_t>(product);
}

}  // namespace byname::detail
