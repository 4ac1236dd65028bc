#include "words.hpp"

#include <fmt/ranges.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <byname/client/detail/remote_types.hpp>
#include <byname/codec/loose_names.hpp>
#include <byname/reflection/names.hpp>
#include <charconv>
#include <cmath>
#include <map>
#include <ranges>

#include "input_file.hpp"
#include "json_text.hpp"
#include "type_at.hpp"

namespace byname::cli {
namespace {

[[noreturn]] void expected(std::string_view what, std::string_view word) {
  throw std::invalid_argument(fmt::format("expected {}, got {}", what, byname::quoted(word)));
}

[[noreturn]] void refuse_callback() {
  throw std::invalid_argument("the command cannot give a callback; use the C++ or Python client");
}

template <class Number, class... Base>
bool parse_whole(std::string_view text, Number& number, Base... base) {
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), number, base...);
  return failure == std::errc() && end == text.end();
}

/// Leading zeros do not mean octal. Other forms, such as 1e3, are the server's to judge.
std::string integer_json(std::string_view word) {
  std::string_view digits = word.substr(word.starts_with('+') || word.starts_with('-') ? 1 : 0);
  const bool hex = digits.starts_with("0x") || digits.starts_with("0X");
  std::uint64_t size = 0;
  if (!parse_whole(digits.substr(hex ? 2 : 0), size, hex ? 16 : 10)) return to_json(word);
  return fmt::format("{}{}", word.starts_with('-') && size > 0 ? "-" : "", size);
}

std::string float_json(const v1::TypeInfo& type, std::string_view word) {
  double number = 0;
  const bool plus = word.starts_with('+') && !word.starts_with("+-");
  if (!parse_whole(word.substr(plus ? 1 : 0), number)) expected(type.name, word);
  return to_json(number);
}

std::string bool_json(std::string_view word) {
  const std::string lower = boost::to_lower_copy(std::string(word));
  if (lower == "true" || lower == "yes" || lower == "on" || lower == "1") return "true";
  if (lower == "false" || lower == "no" || lower == "off" || lower == "0") return "false";
  expected("true or false", word);
}

std::string enumerator_json(std::string_view word) {
  return is_identifier(word) ? to_json(word) : integer_json(word);
}

/// Exactly one value, so that no word can spill into the next argument.
std::string whole_json(const v1::TypeInfo& type, std::string_view word) {
  std::vector<std::string> values;
  JsonSplitter splitter;
  splitter.feed(word, values);
  if (values.size() != 1 || !splitter.rest().empty() ||
      !(word.starts_with('{') || word.starts_with('['))) {
    expected(type.name + " as JSON", word);
  }
  return values[0];
}

/// For a value that may be of several types: JSON if it is that, and otherwise text.
std::string untyped_json(const v1::TypeInfo& type, std::string_view word) {
  if (word.starts_with('{') || word.starts_with('[')) return whole_json(type, word);
  if (word == "true" || word == "false") return std::string(word);
  try {
    if (word.starts_with('"')) return to_json(from_json<std::string>(word));
    from_json<double>(word);
    return std::string(word);
  } catch (const std::invalid_argument&) {
    return to_json(word);
  }
}

std::string array_json(std::string_view word, FunctionRef<std::string(std::string_view)> element) {
  std::vector<std::string> elements;
  for (const auto part : std::views::split(word, ',')) {
    elements.push_back(element(boost::trim_copy(std::string_view(part.begin(), part.end()))));
  }
  return fmt::format("[{}]", fmt::join(elements, ","));
}

bool is_verbatim(const v1::TypeInfo& type) { return type.kind == "string" || type.kind == "bytes"; }

/// The parameter that `name=value` names, leaving the value in `word`; null for any other word.
const v1::FieldInfo* take_name(const v1::TypeInfo& request, std::string_view& word) {
  const std::size_t equals = word.find('=');
  const std::string_view name = word.substr(0, equals);
  if (equals == std::string_view::npos || !is_identifier(name)) return nullptr;
  const v1::FieldInfo* parameter = v1::find_field(request, name);
  if (parameter == nullptr) parameter = only_one_like(request.fields, name);
  if (parameter == nullptr) {
    const std::string near = v1::suggest_field(request, name);
    throw std::invalid_argument(
        "no parameter is named " + byname::quoted(name) +
        (near.empty() ? "; give a value that holds \"=\" as name=value" : near));
  }
  word.remove_prefix(equals + 1);
  return parameter;
}

std::string words_to_object(const v1::MethodInfo& method, const std::vector<std::string>& words) {
  const v1::TypeInfo& request = method.types[method.request_type];
  std::map<const v1::FieldInfo*, std::string_view> given;
  std::vector<std::string_view> unnamed;
  for (std::string_view word : words) {
    const v1::FieldInfo* parameter = take_name(request, word);
    if (parameter == nullptr) {
      unnamed.push_back(word);
    } else if (!given.emplace(parameter, word).second) {
      throw std::invalid_argument(byname::quoted(parameter->name) + " is given twice");
    }
  }
  for (std::size_t i = 0; i < unnamed.size(); ++i) {
    if (i == request.fields.size()) throw std::invalid_argument("too many arguments");
    if (!given.emplace(&request.fields[i], unnamed[i]).second) {
      throw std::invalid_argument(byname::quoted(request.fields[i].name) + " is given twice");
    }
  }
  std::vector<std::string> members;
  for (const v1::FieldInfo& parameter : request.fields) {
    const auto word = given.find(&parameter);
    try {
      if (word != given.end()) {
        members.push_back(to_json(parameter.name) + ':' +
                          word_to_json(method, parameter.type, word->second));
      } else if (parameter.required) {
        if (method.types[parameter.type].kind == "callback") refuse_callback();
        throw std::invalid_argument("missing");
      }
    } catch (const std::invalid_argument& mistake) {
      throw std::invalid_argument(parameter.name + ": " + mistake.what());
    }
  }
  return fmt::format("{{{}}}", fmt::join(members, ","));
}

}  // namespace

std::string word_to_json(const v1::MethodInfo& method, std::uint32_t type, std::string_view word) {
  const v1::TypeInfo& info = method.types[type];
  const std::string& kind = info.kind;
  // The references that byname.v1.Objects takes are strings, and are as likely to have quotes.
  if (kind == "string" && method.name.starts_with("byname.v1.Objects."))
    word = read_reference(word);
  if (kind == "string" || is_char({method.types, type})) return to_json(word);
  if (kind == "bytes") return to_json(std::as_bytes(std::span(word)));
  if (kind == "optional") {
    const bool none = word == "null" && !is_verbatim(method.types[info.element]);
    if (none) return "null";
    const std::string held = word_to_json(method, info.element, word);
    return holds_null({method.types, info.element}) ? '[' + held + ']' : held;
  }
  word = boost::trim_copy(word);
  // An enumerator, or a list's one element, may itself be the word.
  if (word == "null" && kind != "list" && info.enumerators.empty()) return "null";
  if (const Type number = v1::number_type(kind)) {
    return is_float(number.kind()) ? float_json(info, word) : integer_json(word);
  }
  if (kind == "bool") return bool_json(word);
  if (kind == "object") return to_json(read_reference(word));
  if (kind == "callback") refuse_callback();
  if (kind == "enum") return enumerator_json(word);
  if (kind == "timestamp") return to_json(word);
  if (kind == "duration") return to_json(read_duration(word));
  if (kind == "flags" && !word.starts_with('[')) {
    return array_json(word, [](std::string_view name) { return enumerator_json(name); });
  }
  if (kind == "json" || kind == "variant") return untyped_json(info, word);
  if ((kind == "list" || kind == "array") && !word.starts_with('[') && !word.starts_with('{')) {
    return array_json(
        word, [&](std::string_view part) { return word_to_json(method, info.element, part); });
  }
  return whole_json(info, word);
}

std::string_view read_reference(std::string_view word) {
  word = boost::trim_copy(word);
  const bool has_quotes = word.size() > 1 && word.starts_with('"') && word.ends_with('"');
  return has_quotes ? word.substr(1, word.size() - 2) : word;
}

Json read_arguments(const v1::MethodInfo& method, const Input& input) {
  if (!input.file.empty()) return {InputFile(input.file).read_all()};
  try {
    return {words_to_object(method, input.words)};
  } catch (const std::invalid_argument& mistake) {
    throw std::invalid_argument(fmt::format("{}\nusage: {}", mistake.what(), method.signature));
  }
}

std::chrono::nanoseconds read_duration(std::string_view word) {
  static const std::map<std::string_view, long double> units{
      {"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}, {"", 1e9}, {"m", 60e9}, {"h", 3600e9}};
  const std::size_t split = word.find_last_of("0123456789.") + 1;
  const auto unit = units.find(word.substr(split));
  long double count = 0;
  if (unit == units.end() || !parse_whole(word.substr(0, split), count) ||
      !(std::abs(count * unit->second) < 9e18)) {
    expected("a duration such as 1.5s, 200ms or 2m", word);
  }
  return std::chrono::nanoseconds(std::llround(count * unit->second));
}

}  // namespace byname::cli
