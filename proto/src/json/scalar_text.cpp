#include "json/scalar_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <byname/reflection/names.hpp>
#include <limits>

#include "json/decimal.hpp"
#include "json/shapes.hpp"
#include "json/time_text.hpp"

namespace byname::json {
namespace {

constexpr std::size_t most_names_shown = 12;

bool store_number(Kind kind, std::string_view text, void* value) {
  const std::optional<Decimal> number = Decimal::parse(text);
  return number && number->store(kind, value);
}

template <class Float>
bool store_non_finite(std::string_view text, void* value) {
  using Limits = std::numeric_limits<Float>;
  if (text != "NaN" && text != "Infinity" && text != "-Infinity") return false;
  const Float magnitude = text == "NaN" ? Limits::quiet_NaN() : Limits::infinity();
  *static_cast<Float*>(value) = text.starts_with('-') ? -magnitude : magnitude;
  return true;
}

bool store_named_or_numbered(Type type, std::string_view text, void* value) {
  const auto all = type.enumerators();
  if (const auto found = std::ranges::find(all, text, &Enumerator::name); found != all.end()) {
    return store_enumerator(type, value, found->value);
  }
  std::int64_t number = 0;
  const Kind widest = is_signed(type.element().kind()) ? Kind::int64 : Kind::uint64;
  return store_number(widest, text, &number) && store_enumerator(type, value, number);
}

std::string listed_names(const auto& named) {
  std::string names;
  for (const auto& one : named.first(std::min(named.size(), most_names_shown))) {
    names += (names.empty() ? "" : ", ") + one.name;
  }
  return named.size() > most_names_shown ? names + ", ..." : names;
}

std::string precision(Type time) {
  const TypeData& data = time.data();
  if (is_float(data.element.kind()) || data.tick_denominator >= 1'000'000'000) return {};
  if (data.tick_denominator == 1) return fmt::format(", in steps of {} s", data.tick_numerator);
  return fmt::format(", in steps of {}/{} s", data.tick_numerator, data.tick_denominator);
}

}  // namespace

bool store_scalar_text(Type type, std::string_view text, void* value) {
  const Kind kind = type.kind();
  switch (kind) {
    case Kind::boolean:
      *static_cast<bool*>(value) = text == "true";
      return text == "true" || text == "false";
    case Kind::float32:
      return store_number(kind, text, value) || store_non_finite<float>(text, value);
    case Kind::float64:
      return store_number(kind, text, value) || store_non_finite<double>(text, value);
    case Kind::enumeration: return store_named_or_numbered(type, text, value);
    case Kind::timestamp:
    case Kind::duration: {
      const auto parts = kind == Kind::timestamp ? parse_timestamp(text) : parse_duration(text);
      return parts && store_time(type, value, *parts);
    }
    default: return is_integer(kind) && store_number(kind, text, value);
  }
}

std::string expectation(Type type) {
  switch (type.kind()) {
    case Kind::none: return "null";
    case Kind::bytes: return "bytes in base64";
    case Kind::enumeration:
      return fmt::format("{} ({} {})", type.name(), type.data().is_flags ? "an array of" : "one of",
                         listed_names(type.enumerators()));
    case Kind::structure:
      return type.data().is_overlay ? "arguments in an object or an array"
                                    : type.name() + " (an object)";
    case Kind::map: return type.name() + (has_text_keys(type) ? "" : " ([key, value] pairs)");
    case Kind::optional: return type.name() + " (null or [value])";
    case Kind::variant:
      return fmt::format("an object with one key out of {}", listed_names(type.fields()));
    case Kind::timestamp:
      return fmt::format("a timestamp such as \"2024-05-01T12:00:00Z\"{}", precision(type));
    case Kind::duration: return fmt::format("a duration such as \"90s\"{}", precision(type));
    default: return type.name();
  }
}

std::string nearest_name(Type type, std::string_view unknown) {
  std::vector<std::string_view> known;
  for (const Field& field : type.fields()) known.emplace_back(field.name);
  for (const Enumerator& value : type.enumerators()) known.emplace_back(value.name);
  return suggestion(unknown, known);
}

}  // namespace byname::json
