#pragma once

#include <simdjson.h>

#include <byname/codec/codec.hpp>

#include "value_path.hpp"

namespace byname::json {

using Item = simdjson::ondemand::value;
using KeyValue = simdjson::ondemand::field;

/// Without a byte-order mark and the white space around it.
std::string_view trimmed(std::string_view input);

/// One pass over one JSON text, on a parser borrowed from the thread. simdjson checks only what is
/// read, so each `Item` must be read or go through `skip`. Functions that return false have left
/// their reason in the path.
class Document {
 public:
  Document(std::string_view input, detail::ValuePath& path);
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;
  ~Document();

  /// Gives the text's one value to `visit`, then checks that nothing follows it.
  bool read(FunctionRef<bool(Item&)> visit);

  /// Visits each element of an array, or each member of an object.
  template <class Visit>
  bool each_element(Item& array, Visit visit) {
    return each(array.get_array(), visit);
  }
  template <class Visit>
  bool each_member(Item& object, Visit visit) {
    return each(object.get_object(), visit);
  }

  /// Checks a value without using it.
  bool skip(Item& item);
  /// Skips a value, and gives its text in the input.
  bool skip(Item& item, std::string_view& text);

  /// Checks that a `token` with no quotes is a number, `true`, `false` or `null`.
  bool check_word(std::string_view word);

  /// The first character, which tells the value's type.
  static char lead(Item& item) { return *item.raw_json_token().data(); }
  /// All of a number, a word or a quoted string, as it was written.
  static std::string_view token(Item& item) {
    std::string_view text = item.raw_json_token();
    while (text.size() > 1 && is_space(text.back())) text.remove_suffix(1);
    return text;
  }
  static bool is_null(Item& item) { return lead(item) == 'n' && token(item) == "null"; }

  /// False for anything but a short number. simdjson 3.0 misreads "0." before more than 19 digits,
  /// and is slow on other long numbers, so those are left to `Decimal`.
  static bool short_double(Item& item, double& number) {
    return token(item).size() <= 21 && item.get_double().get(number) == simdjson::SUCCESS;
  }

  /// A string's contents: in the input if it has no escapes, and otherwise in the parser.
  bool string(Item& item, std::string_view& text);
  /// A member's name, in the parser.
  bool key(KeyValue& member, std::string_view& text) {
    return check(member.unescaped_key().get(text));
  }
  /// `text` from `string` or `key`, where it outlives this document.
  std::string_view lasting(std::string_view text, Scratch& scratch) const;

  /// Levels that do not count toward `max_nesting`, such as an envelope's.
  void allow_levels(int count) { levels_left_ += count; }
  /// Whether a failure was that the text is not JSON.
  bool malformed() const { return malformed_; }

  bool check(simdjson::error_code error) { return error == simdjson::SUCCESS || refuse(error); }

  static constexpr bool is_space(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

 private:
  struct Parser;

  template <class Container, class Visit>
  bool each(simdjson::simdjson_result<Container> opened, Visit& visit) {
    Container container;
    if (!check(std::move(opened).get(container))) return false;
    if (--levels_left_ < 0) return path_.too_deep();
    for (auto next : container) {
      if (!check(next.error()) || !visit(next.value_unsafe())) return false;
    }
    ++levels_left_;
    return true;
  }

  /// Where a place in the parser's copy lies in the input.
  const char* in_input(const char* copied) const { return text_.data() + (copied - copy_); }
  const char* next_token();
  [[gnu::cold]] bool refuse(simdjson::error_code error);
  [[gnu::cold]] bool refuse_at(const char* copied);
  [[gnu::cold]] bool refuse_because(std::string_view reason);

  static thread_local std::unique_ptr<Parser> idle_parser_;

  std::string_view input_;
  std::string_view text_;
  detail::ValuePath& path_;
  std::unique_ptr<Parser> parser_;
  const char* copy_;
  simdjson::ondemand::document document_;
  int levels_left_ = max_nesting;
  bool malformed_ = false;
};

}  // namespace byname::json
