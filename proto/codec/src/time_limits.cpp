#include "time_limits.hpp"

#include <fmt/format.h>

#include "json/time_text.hpp"

namespace byname::detail {
namespace {

/// The type's first or last value, or `otherwise` where protobuf's range ends before it.
std::string end_of_range(Type time, bool last, std::string_view otherwise) {
  const Type ticks = time.element();
  if (is_float(ticks.kind())) return std::string(otherwise);
  const bool has_sign = is_signed(ticks.kind());
  const std::uint64_t most = ~std::uint64_t{0} >> (64 - 8 * ticks.size() + (has_sign ? 1 : 0));
  const std::uint64_t least = has_sign ? ~most : 0;
  // A narrower integer is the low bytes of this one.
  const std::optional<TimeParts> parts = load_time(time, last ? &most : &least);
  if (!parts) return std::string(otherwise);
  StringOutput text;
  json::write_time(time.kind(), *parts, text);
  return text.take();
}

}  // namespace

std::string time_limits(Type time) {
  const bool is_instant = time.kind() == Kind::timestamp;
  return fmt::format(
      "a {} from {} to {}{}", kind_name(time.kind()),
      end_of_range(time, /*last=*/false, is_instant ? "0001-01-01T00:00:00Z" : "-315576000000s"),
      end_of_range(time, /*last=*/true, is_instant ? "9999-12-31T23:59:59Z" : "315576000000s"),
      time_steps(time));
}

std::string time_steps(Type time) {
  const TypeData& data = time.data();
  if (is_float(data.element.kind()) || data.tick_denominator >= 1'000'000'000) return {};
  if (data.tick_denominator == 1) return fmt::format(", in steps of {} s", data.tick_numerator);
  return fmt::format(", in steps of {}/{} s", data.tick_numerator, data.tick_denominator);
}

}  // namespace byname::detail
