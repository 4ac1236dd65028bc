#include "json/decimal.hpp"

#include <algorithm>
#include <bit>
#include <byname/reflection/scalars.hpp>
#include <charconv>

namespace byname::json {
namespace {

/// Beyond any input's count of digits, so larger exponents all mean the same.
constexpr std::int64_t largest_exponent = std::int64_t{1} << 40U;

bool append_digit(std::uint64_t& number, unsigned digit) {
  return !__builtin_mul_overflow(number, 10U, &number) &&
         !__builtin_add_overflow(number, digit, &number);
}

/// Eight at a time, since a double has up to 17.
std::size_t count_digits(std::string_view text) {
  constexpr std::uint64_t each = 0x0101010101010101U;
  std::size_t count = 0;
  for (; count + 8 <= text.size(); count += 8) {
    const auto values = detail::load<std::uint64_t>(text.data() + count) ^ each * '0';
    // A carry only leaves a byte that is no digit, so the first of those is still found.
    const std::uint64_t others = (values | (values + each * (0x80 - 10))) & each * 0x80;
    if (others != 0) return count + std::countr_zero(others) / 8;
  }
  while (count < text.size() && text[count] >= '0' && text[count] <= '9') ++count;
  return count;
}

}  // namespace

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, count_digits(text));
  text.remove_prefix(digits.size());
  return digits;
}

bool take_one_of(std::string_view& text, std::string_view any) {
  if (text.empty() || std::ranges::find(any, text.front()) == any.end()) return false;
  text.remove_prefix(1);
  return true;
}

[[gnu::flatten]] std::optional<Decimal> Decimal::parse(std::string_view text) {
  Decimal number;
  number.text_ = text;
  take_one_of(text, "-");
  number.whole_ = take_digits(text);
  if (number.whole_.empty() || (number.whole_.size() > 1 && number.whole_[0] == '0')) return {};
  if (take_one_of(text, ".")) {
    number.fraction_ = take_digits(text);
    if (number.fraction_.empty()) return {};
  }
  if (take_one_of(text, "eE")) {
    const bool negative = text.starts_with('-');
    take_one_of(text, "+-");
    const std::string_view digits = take_digits(text);
    if (digits.empty()) return {};
    for (const char c : digits) {
      number.exponent_ = std::min(number.exponent_ * 10 + (c - '0'), largest_exponent);
    }
    if (negative) number.exponent_ = -number.exponent_;
  }
  return text.empty() ? std::optional(number) : std::nullopt;
}

std::optional<std::uint64_t> Decimal::whole_magnitude() const {
  std::uint64_t magnitude = 0;
  std::int64_t before_point = std::ssize(whole_) + exponent_;
  for (const std::string_view digits : {whole_, fraction_}) {
    for (const char c : digits) {
      if (before_point-- > 0 ? !append_digit(magnitude, c - '0') : c != '0') return {};
    }
  }
  while (magnitude != 0 && before_point-- > 0) {
    if (!append_digit(magnitude, 0)) return {};
  }
  return magnitude;
}

bool Decimal::is_below_one() const {
  if (whole_ != "0") return std::ssize(whole_) + exponent_ <= 0;
  return exponent_ <= static_cast<std::int64_t>(fraction_.find_first_not_of('0'));
}

template <class Float>
bool Decimal::store_float(void* address) const {
  // from_chars leaves this zero alone, and reports a range error, for what is too small to hold.
  Float value = text_.starts_with('-') ? -Float() : Float();
  const auto result = std::from_chars(text_.data(), text_.data() + text_.size(), value);
  if (result.ec != std::errc() && !is_below_one()) return false;
  std::memcpy(address, &value, sizeof value);
  return true;
}

bool Decimal::store(Kind kind, void* address) const {
  if (kind == Kind::float32) return store_float<float>(address);
  if (kind == Kind::float64) return store_float<double>(address);
  const std::optional<std::uint64_t> magnitude = whole_magnitude();
  if (!magnitude) return false;
  if (!text_.starts_with('-')) return store_integer(kind, address, *magnitude);
  return *magnitude <= std::uint64_t{1} << 63U &&
         store_integer(kind, address, static_cast<std::int64_t>(0 - *magnitude));
}

}  // namespace byname::json
