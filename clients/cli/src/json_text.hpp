#pragma once

#include <byname/reflection/type_of.hpp>

namespace byname::cli {

/// Throws `std::invalid_argument` for a value that JSON cannot carry.
std::string to_json(Type type, const void* value);

template <class T>
std::string to_json(const T& value) {
  return to_json(type_of<T>(), &value);
}

/// Keys that `type` lacks are skipped. Throws `std::invalid_argument`.
void from_json(std::string_view text, Type type, void* value);

template <class T>
T from_json(std::string_view text) {
  T value;
  from_json(text, type_of<T>(), &value);
  return value;
}

/// The same JSON with a member a line, but for arrays and objects that are short and flat.
std::string indented(std::string_view json);

/// Cuts text that arrives in pieces into its top-level JSON values, which it does not check.
class JsonSplitter {
 public:
  /// Adds to `values` each that this piece completes.
  void feed(std::string_view piece, std::vector<std::string>& values);
  /// What has been read of the next value.
  const std::string& rest() const { return value_; }

 private:
  std::string value_;
  std::size_t depth_ = 0;
  bool in_string_ = false;
  bool escaped_ = false;
};

}  // namespace byname::cli
