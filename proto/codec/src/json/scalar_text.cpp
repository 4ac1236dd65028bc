#include "json/scalar_text.hpp"

#include <algorithm>
#include <byname/codec/loose_names.hpp>
#include <limits>

#include "json/decimal.hpp"
#include "json/time_text.hpp"

namespace byname::json {
namespace {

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
  if (store_number(widest, text, &number)) return store_enumerator(type, value, number);
  const Enumerator* alike = only_one_like(all, text);
  return alike != nullptr && store_enumerator(type, value, alike->value);
}

}  // namespace

bool store_scalar_text(Type type, std::string_view text, void* value) {
  const Kind kind = type.kind();
  switch (kind) {
    case Kind::boolean: {
      const bool is_true = text == "true";
      if (!is_true && text != "false") return false;
      *static_cast<bool*>(value) = is_true;
      return true;
    }
    case Kind::float32:
      return store_number(kind, text, value) || store_non_finite<float>(text, value);
    case Kind::float64:
      return store_number(kind, text, value) || store_non_finite<double>(text, value);
    case Kind::enumeration: return store_named_or_numbered(type, text, value);
    case Kind::timestamp:
    case Kind::duration: {
      const auto parts = parse_time(kind, text);
      return parts && store_time(type, value, *parts);
    }
    default: return is_integer(kind) && store_number(kind, text, value);
  }
}

}  // namespace byname::json
