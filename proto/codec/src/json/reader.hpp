#pragma once

#include "decode_budget.hpp"
#include "json/document.hpp"

namespace byname::json {

/// The field that a key stands for: by its name, by a former name, or by being spelled alike.
const Field* find_by_any_name(Type type, std::string_view key);

/// A base of what reads a document against a type: the ways in which the two can disagree. Its
/// functions return false on a failure, with the cause in `path_`.
class Reader : protected detail::DecodeBudget {
 protected:
  Reader(std::string_view input, Decoding& decoding)
      : DecodeBudget(decoding), document_(input, path_) {}

  bool each_index(Item& array, auto visit) {
    std::size_t index = 0;
    return document_.each_element(array, [&](Item& element) {
      ++index;
      return visit(element, index - 1) || path_.in_index(index - 1);
    });
  }

  /// Whether the item, which is no string, has the look of a scalar of this kind.
  static bool may_be_bare(Kind kind, Item& item) {
    const char lead = Document::lead(item);
    if (lead != '-' && (lead < '0' || lead > '9')) return kind == Kind::boolean;
    return (kind <= Kind::float64 || kind == Kind::enumeration) &&
           Document::token(item) != "-Infinity";
  }

  /// Nested arrays, whose numbers go to `read_scalar`. In array_reader.cpp.
  bool read_array(Type type, Item& item, void* value,
                  FunctionRef<bool(Type, Item&, void*)> read_scalar);
  /// In free_form.cpp.
  bool read_free_form(Type type, Item& item, void* value);

  /// Refuses the member, or skips it if unknown keys are allowed.
  [[gnu::cold]] bool unknown_member(Type type, std::string_view key, KeyValue& member);
  [[gnu::cold]] bool mismatch(std::string_view wanted, Item& item);
  [[gnu::cold]] bool mismatch(Type type, Item& item);
  /// For the contents of a string or a key.
  [[gnu::cold]] bool mismatch(Type type, std::string_view text);
  [[gnu::cold]] bool repeated_key(std::string_view shown);

  Document document_;

 private:
  struct Nesting;
  bool read_nested(Nesting& nesting, Item& item, std::size_t axis);
};

}  // namespace byname::json
