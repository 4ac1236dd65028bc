#pragma once

#include <byname/reflection/type.hpp>
#include <cstdint>
#include <cstring>
#include <optional>
#include <utility>

// Reading and writing integers, enumerations and times at an address, with their range rules.

namespace byname {

namespace detail {

template <class T>
T load(const void* address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

template <class T, class Wide>
bool store_if_fits(void* address, Wide value) {
  if (!std::in_range<T>(value)) return false;
  const auto narrow = static_cast<T>(value);
  std::memcpy(address, &narrow, sizeof narrow);
  return true;
}

}  // namespace detail

/// Any integer kind, widened. A uint64 past INT64_MAX keeps its bits.
inline std::int64_t load_integer(Kind kind, const void* address) {
  switch (kind) {
    case Kind::int8: return detail::load<std::int8_t>(address);
    case Kind::int16: return detail::load<std::int16_t>(address);
    case Kind::int32: return detail::load<std::int32_t>(address);
    case Kind::uint8: return detail::load<std::uint8_t>(address);
    case Kind::uint16: return detail::load<std::uint16_t>(address);
    case Kind::uint32: return detail::load<std::uint32_t>(address);
    default: return detail::load<std::int64_t>(address);
  }
}

/// Returns false, and stores nothing, if `value` is out of the integer kind's range.
template <class Wide>
bool store_integer(Kind kind, void* address, Wide value) {
  switch (kind) {
    case Kind::int8: return detail::store_if_fits<std::int8_t>(address, value);
    case Kind::int16: return detail::store_if_fits<std::int16_t>(address, value);
    case Kind::int32: return detail::store_if_fits<std::int32_t>(address, value);
    case Kind::int64: return detail::store_if_fits<std::int64_t>(address, value);
    case Kind::uint8: return detail::store_if_fits<std::uint8_t>(address, value);
    case Kind::uint16: return detail::store_if_fits<std::uint16_t>(address, value);
    case Kind::uint32: return detail::store_if_fits<std::uint32_t>(address, value);
    default: return detail::store_if_fits<std::uint64_t>(address, value);
  }
}

/// The first enumerator with this value, or null.
const Enumerator* find_enumerator(Type enumeration, std::int64_t value);
/// Whether `value` is an enumerator or, for flags, has only declared bits.
bool is_declared(Type enumeration, std::int64_t value);
/// Returns false, and stores nothing, unless `value` is declared.
bool store_enumerator(Type enumeration, void* address, std::int64_t value);

/// As in protobuf: a timestamp's nanos are never negative, and a duration's have its sign.
struct TimeParts {
  std::int64_t seconds = 0;
  std::int32_t nanos = 0;
};

/// Nothing if the value is outside protobuf's range: the years 1 to 9999, or 10,000 years.
std::optional<TimeParts> load_time(Type type, const void* address);
/// Returns false if the parts are malformed, out of range, or finer than the type's integer ticks.
bool store_time(Type type, void* address, TimeParts parts);

}  // namespace byname
