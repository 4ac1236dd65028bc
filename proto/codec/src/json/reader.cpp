#include "json/reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <byname/codec/loose_names.hpp>
#include <byname/reflection/names.hpp>

#include "json/expectations.hpp"

namespace byname::json {

const Field* find_by_any_name(Type type, std::string_view key) {
  if (const Field* field = type.find_field(key)) return field;
  for (const Field& field : type.fields()) {
    if (std::ranges::count(field.former_names, key) > 0) return &field;
  }
  return only_one_like(type.fields(), key);
}

bool Reader::unknown_member(Type type, std::string_view key, KeyValue& member) {
  if (!decoding_.refuse_unknown) return document_.skip(member.value());
  return path_.fail(fmt::format("unknown {} {}{}", type.data().is_overlay ? "argument" : "field",
                                quoted(key), nearest_name(type, key)));
}

bool Reader::mismatch(std::string_view wanted, Item& item) {
  constexpr std::size_t longest_shown_number = 40;
  const char lead = Document::lead(item);
  if (lead == '{' || lead == '[') {
    return path_.expected(wanted, lead == '{' ? "an object" : "an array");
  }
  std::string_view text;
  if (lead == '"') return document_.string(item, text) && path_.expected(wanted, quoted(text));
  text = Document::token(item);
  if (!document_.check_word(text)) return false;
  return path_.expected(wanted, fmt::format("{:.{}}{}", text, longest_shown_number,
                                            text.size() > longest_shown_number ? "..." : ""));
}

bool Reader::mismatch(Type type, Item& item) {
  if (Document::lead(item) != '"') return mismatch(expectation(type), item);
  std::string_view text;
  return document_.string(item, text) && mismatch(type, text);
}

bool Reader::mismatch(Type type, std::string_view text) {
  return path_.expected(expectation(type, text), quoted(text) + nearest_name(type, text));
}

bool Reader::repeated_key(std::string_view shown) {
  return path_.fail(fmt::format("the key {} is given twice", shown));
}

}  // namespace byname::json
