#include "json/time_text.hpp"

#include <charconv>
#include <chrono>

#include "json/decimal.hpp"

namespace byname::json {
namespace {

constexpr std::size_t nano_digits = 9;
constexpr int seconds_per_day = 86'400;

/// Takes exactly `width` digits that stand for at most `largest`.
bool take_fixed(std::string_view& text, std::size_t width, int largest, int& number) {
  std::string_view start = text.substr(0, width);
  const std::string_view digits = take_digits(start);
  if (digits.size() != width) return false;
  text.remove_prefix(width);
  number = 0;
  for (const char c : digits) number = number * 10 + (c - '0');
  return number <= largest;
}

/// Takes a fraction of a second, if one of `points` starts it. False if it is finer than
/// nanoseconds.
bool take_nanos(std::string_view& text, std::string_view points, std::int32_t& nanos) {
  if (!take_one_of(text, points)) return true;
  const std::string_view digits = take_digits(text);
  for (std::size_t i = 0; i < nano_digits; ++i) {
    nanos = nanos * 10 + (i < digits.size() ? digits[i] - '0' : 0);
  }
  return !digits.empty() && digits.find_first_not_of('0', nano_digits) == std::string_view::npos;
}

/// "12:30" or "12:30:05.25".
bool take_clock(std::string_view& text, TimeParts& clock) {
  int hours = 0;
  int minutes = 0;
  int seconds = 0;
  const bool read = take_fixed(text, 2, 23, hours) && take_one_of(text, ":") &&
                    take_fixed(text, 2, 59, minutes) &&
                    (!take_one_of(text, ":") ||
                     (take_fixed(text, 2, 59, seconds) && take_nanos(text, ".,", clock.nanos)));
  clock.seconds = hours * 3600 + minutes * 60 + seconds;
  return read;
}

/// Seconds east of UTC.
std::optional<int> parse_zone(std::string_view text) {
  if (text == "Z" || text == "z" || text == "UTC" || text == "GMT") return 0;
  const int sign = text.starts_with('-') ? -1 : 1;
  int hours = 0;
  int minutes = 0;
  if (!take_one_of(text, "+-") || !take_fixed(text, 2, 23, hours)) return {};
  if (!text.empty()) {
    take_one_of(text, ":");
    if (!take_fixed(text, 2, 59, minutes) || !text.empty()) return {};
  }
  return sign * (hours * 3600 + minutes * 60);
}

void write_fixed(unsigned number, std::size_t width, Output& output) {
  char* digits = output.reserve(width);
  for (std::size_t i = width; i-- > 0; number /= 10) {
    digits[i] = static_cast<char>('0' + number % 10);
  }
  output.set_size(output.size() + width);
}

void write_nanos(unsigned nanos, Output& output) {
  if (nanos == 0) return;
  std::size_t width = nano_digits;
  for (; nanos % 1000 == 0; nanos /= 1000) width -= 3;
  output.push_back('.');
  write_fixed(nanos, width, output);
}

void write_timestamp(TimeParts time, Output& output) {
  const std::chrono::sys_seconds instant{std::chrono::seconds(time.seconds)};
  const auto midnight = std::chrono::floor<std::chrono::days>(instant);
  const std::chrono::year_month_day date(midnight);
  const auto clock = static_cast<unsigned>((instant - midnight).count());
  const auto part = [&output](char separator, unsigned number) {
    output.push_back(separator);
    write_fixed(number, 2, output);
  };
  write_fixed(static_cast<int>(date.year()), 4, output);
  part('-', static_cast<unsigned>(date.month()));
  part('-', static_cast<unsigned>(date.day()));
  part('T', clock / 3600);
  part(':', clock / 60 % 60);
  part(':', clock % 60);
  write_nanos(time.nanos, output);
  output.push_back('Z');
}

void write_duration(TimeParts time, Output& output) {
  if (time.seconds < 0 || time.nanos < 0) output.push_back('-');
  output.append(std::to_string(std::abs(time.seconds)));
  write_nanos(std::abs(time.nanos), output);
  output.push_back('s');
}

}  // namespace

ParsedTimestamp parse_timestamp(std::string_view text) {
  int year = 0;
  int month = 0;
  int day = 0;
  if (!take_fixed(text, 4, 9999, year) || !take_one_of(text, "-") ||
      !take_fixed(text, 2, 99, month) || !take_one_of(text, "-") || !take_fixed(text, 2, 99, day)) {
    return {TimestampFault::malformed};
  }
  const auto date = std::chrono::year(year) / month / day;
  if (!date.ok()) return {TimestampFault::no_such_day};
  if (text.empty()) return {TimestampFault::no_clock};
  TimeParts time;
  if (!take_one_of(text, "Tt ") || !take_clock(text, time)) return {TimestampFault::malformed};
  take_one_of(text, " ");
  const std::optional<int> zone = parse_zone(text);
  if (!zone) return {text.empty() ? TimestampFault::no_zone : TimestampFault::malformed};
  const std::int64_t days = std::chrono::sys_days(date).time_since_epoch().count();
  time.seconds += days * seconds_per_day - *zone;
  return {TimestampFault::none, time};
}

std::optional<TimeParts> parse_duration(std::string_view text) {
  const bool negative = take_one_of(text, "-");
  const std::string_view digits = take_digits(text);
  TimeParts time;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), time.seconds).ec !=
          std::errc() ||
      !take_nanos(text, ".", time.nanos) || text != "s") {
    return {};
  }
  return negative ? TimeParts{-time.seconds, -time.nanos} : time;
}

std::optional<TimeParts> parse_time(Kind kind, std::string_view text) {
  if (kind == Kind::duration) return parse_duration(text);
  const auto [fault, time] = parse_timestamp(text);
  return fault == TimestampFault::none ? std::optional(time) : std::nullopt;
}

void write_time(Kind kind, TimeParts time, Output& output) {
  (kind == Kind::timestamp ? write_timestamp : write_duration)(time, output);
}

}  // namespace byname::json
