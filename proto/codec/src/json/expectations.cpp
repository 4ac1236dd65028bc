#include "json/expectations.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <byname/codec/json/character.hpp>
#include <byname/codec/json/shapes.hpp>
#include <byname/codec/loose_names.hpp>
#include <byname/reflection/names.hpp>

#include "json/time_text.hpp"
#include "time_limits.hpp"

namespace byname::json {
namespace {

constexpr std::size_t most_names_shown = 12;

std::string listed_names(const auto& named) {
  std::string names;
  for (const auto& one : named.first(std::min(named.size(), most_names_shown))) {
    names += (names.empty() ? "" : ", ") + one.name;
  }
  return named.size() > most_names_shown ? names + ", ..." : names;
}

std::string timestamp_expectation(Type type, std::string_view text) {
  switch (parse_timestamp(text).fault) {
    case TimestampFault::none: return detail::time_limits(type);
    case TimestampFault::no_such_day: return "a timestamp on a day that exists";
    case TimestampFault::no_clock:
      return R"(a timestamp with a time of day and a zone, such as "2024-05-01T00:00:00Z")";
    case TimestampFault::no_zone:
      return R"(a timestamp with a time zone, such as "Z" for UTC or "+02:00")";
    default: return expectation(type);
  }
}

}  // namespace

std::string expectation(Type type) {
  if (is_character(type)) return "char (one character, up to U+00FF)";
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
    case Kind::array: return type.name() + " (nested arrays)";
    case Kind::json: return "JSON text in a string";
    case Kind::timestamp:
      return R"(a timestamp such as "2024-05-01T12:00:00Z")" + detail::time_steps(type);
    case Kind::duration: return R"(a duration such as "90s")" + detail::time_steps(type);
    default: return type.name();
  }
}

std::string expectation(Type type, std::string_view text) {
  if (type.kind() == Kind::timestamp) return timestamp_expectation(type, text);
  if (type.kind() == Kind::duration && parse_duration(text)) return detail::time_limits(type);
  return expectation(type);
}

std::string nearest_name(Type type, std::string_view unknown) {
  std::vector<std::string_view> known;
  for (const Field& field : type.fields()) known.emplace_back(field.name);
  for (const Enumerator& value : type.enumerators()) known.emplace_back(value.name);
  std::vector<std::string_view> alike = known;
  std::erase_if(alike, [unknown](std::string_view name) { return !spelled_alike(name, unknown); });
  if (alike.size() < 2) return suggestion(unknown, known);
  return fmt::format("; did you mean \"{}\"?", fmt::join(alike, "\" or \""));
}

}  // namespace byname::json
