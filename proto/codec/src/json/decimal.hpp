#pragma once

#include <byname/reflection/type.hpp>
#include <optional>

namespace byname::json {

/// A number in JSON's grammar, kept as digits so that nothing is rounded on the way to its type.
class Decimal {
 public:
  /// Nothing unless the whole of `text` is one number.
  static std::optional<Decimal> parse(std::string_view text);

  /// Stores it as an integer or floating-point kind. Returns false, and stores nothing, if it is
  /// out of range or an integer would lose a fraction: `2.0` and `2e3` are integers.
  bool store(Kind kind, void* address) const;

 private:
  std::optional<std::uint64_t> whole_magnitude() const;
  bool is_below_one() const;
  template <class Float>
  bool store_float(void* address) const;

  std::string_view text_;
  std::string_view whole_;
  std::string_view fraction_;
  std::int64_t exponent_ = 0;
};

/// Whether a number has no point and no exponent.
inline bool is_written_as_integer(std::string_view number) {
  return number.find_first_of(".eE") == std::string_view::npos;
}

/// Removes the digits that `text` starts with, and returns them.
std::string_view take_digits(std::string_view& text);
/// Removes the first character if it is one of `any`, and says whether it did.
bool take_one_of(std::string_view& text, std::string_view any);

}  // namespace byname::json
