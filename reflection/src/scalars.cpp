#include <algorithm>
#include <byname/reflection/scalars.hpp>
#include <cmath>

namespace byname {
namespace {

__extension__ using Wide = __int128;

constexpr std::int64_t nanos_per_second = 1'000'000'000;
constexpr std::int64_t longest_duration = 315'576'000'000;
constexpr std::int64_t year_one = -62'135'596'800;
constexpr std::int64_t end_of_year_9999 = 253'402'300'799;

bool in_range(Kind kind, Wide seconds) {
  return kind == Kind::timestamp ? seconds >= year_one && seconds <= end_of_year_9999
                                 : seconds >= -longest_duration && seconds <= longest_duration;
}

std::optional<Wide> load_nanos(const TypeData& type, const void* address) {
  const Kind ticks = type.element.kind();
  if (is_float(ticks)) {
    const long double count =
        ticks == Kind::float32 ? detail::load<float>(address) : detail::load<double>(address);
    const long double seconds = count * type.tick_numerator / type.tick_denominator;
    if (!(std::abs(seconds) <= 2 * longest_duration)) return std::nullopt;
    return static_cast<Wide>(std::round(seconds * nanos_per_second));
  }
  const std::int64_t bits = load_integer(ticks, address);
  const Wide count = is_signed(ticks) ? Wide(bits) : Wide(static_cast<std::uint64_t>(bits));
  Wide scaled = 0;
  if (__builtin_mul_overflow(count, Wide(type.tick_numerator) * nanos_per_second, &scaled)) {
    return std::nullopt;
  }
  return scaled / type.tick_denominator;
}

bool store_nanos(const TypeData& type, void* address, Wide nanos) {
  const Kind ticks = type.element.kind();
  const Wide per_tick = Wide(type.tick_numerator) * nanos_per_second;
  if (is_float(ticks)) {
    const long double count = static_cast<long double>(nanos) * type.tick_denominator / per_tick;
    const auto narrow = static_cast<float>(count);
    const auto wide = static_cast<double>(count);
    std::memcpy(address, ticks == Kind::float32 ? static_cast<const void*>(&narrow) : &wide,
                type.element.size());
    return true;
  }
  Wide scaled = 0;
  if (__builtin_mul_overflow(nanos, Wide(type.tick_denominator), &scaled)) return false;
  // A tick such as 1/60 s is no whole number of nanoseconds: accept what `load_nanos` gave for it.
  const Wide away_from_zero = scaled < 0 ? 1 - per_tick : per_tick - 1;
  const Wide count = (scaled + away_from_zero) / per_tick;
  if (count * per_tick / type.tick_denominator != nanos) return false;
  if (count < INT64_MIN || count > UINT64_MAX) return false;
  return count < 0 ? store_integer(ticks, address, static_cast<std::int64_t>(count))
                   : store_integer(ticks, address, static_cast<std::uint64_t>(count));
}

}  // namespace

const Enumerator* find_enumerator(Type enumeration, std::int64_t value) {
  const auto all = enumeration.enumerators();
  const auto found = std::ranges::find(all, value, &Enumerator::value);
  return found == all.end() ? nullptr : &*found;
}

bool is_declared(Type enumeration, std::int64_t value) {
  if (!enumeration.data().is_flags) return find_enumerator(enumeration, value) != nullptr;
  std::int64_t covered = 0;
  for (const Enumerator& flag : enumeration.enumerators()) {
    if ((value & flag.value) == flag.value) covered |= flag.value;
  }
  return covered == value;
}

bool store_enumerator(Type enumeration, void* address, std::int64_t value) {
  if (!is_declared(enumeration, value)) return false;
  const Kind kind = enumeration.element().kind();
  return is_signed(kind) ? store_integer(kind, address, value)
                         : store_integer(kind, address, static_cast<std::uint64_t>(value));
}

std::optional<TimeParts> load_time(Type type, const void* address) {
  const std::optional<Wide> total = load_nanos(type.data(), address);
  if (!total) return std::nullopt;
  Wide seconds = *total / nanos_per_second;
  Wide nanos = *total - seconds * nanos_per_second;
  if (type.kind() == Kind::timestamp && nanos < 0) {
    nanos += nanos_per_second;
    --seconds;
  }
  if (!in_range(type.kind(), seconds)) return std::nullopt;
  return TimeParts{static_cast<std::int64_t>(seconds), static_cast<std::int32_t>(nanos)};
}

bool store_time(Type type, void* address, TimeParts parts) {
  const auto [seconds, nanos] = parts;
  const bool signs_agree = type.kind() == Kind::timestamp
                               ? nanos >= 0
                               : !(seconds > 0 && nanos < 0) && !(seconds < 0 && nanos > 0);
  return signs_agree && nanos > -nanos_per_second && nanos < nanos_per_second &&
         in_range(type.kind(), seconds) &&
         store_nanos(type.data(), address, Wide(seconds) * nanos_per_second + nanos);
}

}  // namespace byname
