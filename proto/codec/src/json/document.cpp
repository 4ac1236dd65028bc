#include "json/document.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <byname/reflection/names.hpp>

#include "json/decimal.hpp"

namespace byname::json {
namespace {

/// A parser takes about seven times its capacity, so a thread keeps only a modest one.
constexpr std::size_t largest_kept_capacity = std::size_t{1} << 20U;
constexpr std::size_t smallest_capacity = 1024;
constexpr std::size_t shown_bytes = 20;

/// Names the habit from another language that put `rest` after `before`, if it is a common one.
std::string_view likely_cause(std::string_view before, std::string_view rest) {
  const auto starts_with_any = [rest](std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(starts, [rest](auto start) { return rest.starts_with(start); });
  };
  if (starts_with_any({"}", "]"}) && trimmed(before).ends_with(',')) {
    return "; remove the comma before it";
  }
  if (starts_with_any({"//", "/*", "#"})) return "; JSON has no comments";
  if (starts_with_any({"```"})) return "; remove the code fence";
  if (starts_with_any({"'", "“", "‘"})) return "; JSON's strings take straight double quotes";
  if (starts_with_any({"NaN", "Infinity", "-Infinity"})) return "; put it in double quotes";
  if (starts_with_any({"True", "False", "None"})) return "; JSON writes true, false and null";
  return {};
}

}  // namespace

struct Document::Parser {
  explicit Parser(std::size_t size)
      : capacity(size),
        copy(std::make_unique_for_overwrite<char[]>(size + simdjson::SIMDJSON_PADDING)) {
    if (parser.allocate(size) == simdjson::MEMALLOC) throw std::bad_alloc();
  }

  std::size_t capacity;
  std::unique_ptr<char[]> copy;
  simdjson::ondemand::parser parser;
};

/// Taken while in use, so that a conversion hook may itself read JSON.
thread_local std::unique_ptr<Document::Parser> Document::idle_parser_;

std::string_view trimmed(std::string_view input) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (input.starts_with(byte_order_mark)) input.remove_prefix(byte_order_mark.size());
  while (!input.empty() && Document::is_space(input.front())) input.remove_prefix(1);
  while (!input.empty() && Document::is_space(input.back())) input.remove_suffix(1);
  return input;
}

Document::Document(std::string_view input, detail::ValuePath& path)
    : input_(input), text_(trimmed(input)), path_(path), parser_(std::move(idle_parser_)) {
  const std::size_t size = text_.size() + 2;
  if (parser_ == nullptr || parser_->capacity < size) {
    parser_.reset();
    parser_ = std::make_unique<Parser>(
        size > largest_kept_capacity ? size : std::bit_ceil(std::max(size, smallest_capacity)));
  }
  // simdjson needs padding, hence the copy. In brackets, a lone scalar reads like any other value.
  char* copy = parser_->copy.get();
  copy[0] = '[';
  text_.copy(copy + 1, text_.size());
  copy[size - 1] = ']';
  std::memset(copy + size, ' ', simdjson::SIMDJSON_PADDING);
  copy_ = copy + 1;
}

Document::~Document() {
  if (parser_->capacity <= largest_kept_capacity) idle_parser_ = std::move(parser_);
}

bool Document::read(FunctionRef<bool(Item&)> visit) {
  if (text_.empty()) return refuse_because("it is empty");
  const std::size_t size = text_.size() + 2;
  if (!check(parser_->parser.iterate(copy_ - 1, size, size + simdjson::SIMDJSON_PADDING)
                 .get(document_))) {
    return false;
  }
  bool is_first = true;
  const auto visit_first = [&](Item& item) {
    return std::exchange(is_first, false) ? visit(item) : refuse_at(token(item).data());
  };
  allow_levels(1);
  return each(document_.get_array(), visit_first) &&
         (next_token() > copy_ + text_.size() || refuse_because("a \"]\" closes nothing"));
}

/// Past the closing bracket if there is none.
const char* Document::next_token() {
  const char* next = nullptr;
  return document_.current_location().get(next) == simdjson::SUCCESS ? next
                                                                     : copy_ + text_.size() + 1;
}

bool Document::skip(Item& item) {
  std::string_view text;
  switch (lead(item)) {
    case '{':
      return each_member(
          item, [&](KeyValue& member) { return key(member, text) && skip(member.value()); });
    case '[': return each_element(item, [this](Item& element) { return skip(element); });
    case '"': return string(item, text);
    default: return check_word(token(item));
  }
}

bool Document::check_word(std::string_view word) {
  return Decimal::parse(word) || word == "null" || word == "true" || word == "false" ||
         refuse_at(word.data());
}

bool Document::skip(Item& item, std::string_view& text) {
  text = token(item);
  const char* start = text.data();
  if (!skip(item)) return false;
  if (*start == '{' || *start == '[') {
    text = trimmed({start, std::min(next_token(), copy_ + text_.size())});
  }
  text = {in_input(start), text.size()};
  return true;
}

bool Document::string(Item& item, std::string_view& text) {
  const std::string_view written = token(item);
  if (written.find('\\') != std::string_view::npos) return check(item.get_string().get(text));
  text = {in_input(written.data() + 1), written.size() - 2};
  return check(item.get_raw_json_string().error());
}

std::string_view Document::lasting(std::string_view text, Scratch& scratch) const {
  const bool is_input = std::less_equal()(text_.data(), text.data()) &&
                        std::less()(text.data(), text_.data() + text_.size());
  return is_input ? text : scratch.keep(text);
}

bool Document::refuse(simdjson::error_code error) {
  switch (error) {
    case simdjson::UTF8_ERROR: return refuse_because("it is not UTF-8");
    case simdjson::UNCLOSED_STRING: return refuse_because("a string is never closed");
    case simdjson::UNESCAPED_CHARS:
      return refuse_because("a string holds a line break or control character with no escape");
    case simdjson::STRING_ERROR:
      return refuse_because("a string holds a bad escape, or half of a surrogate pair");
    case simdjson::TAPE_ERROR: return refuse_at(next_token());
    default: return refuse_because(simdjson::error_message(error));
  }
}

bool Document::refuse_at(const char* copied) {
  if (copied >= copy_ + text_.size()) return refuse_because("it ends too soon");
  const std::string_view before(input_.data(), in_input(copied));
  const std::string_view rest = text_.substr(copied - copy_, shown_bytes);
  return refuse_because(fmt::format(
      "unexpected {} at line {}, column {}{}", quoted(rest), std::ranges::count(before, '\n') + 1,
      before.size() - before.rfind('\n'), likely_cause(before, rest)));
}

bool Document::refuse_because(std::string_view reason) {
  malformed_ = true;
  return path_.fail(fmt::format("not valid JSON: {}", reason));
}

}  // namespace byname::json
