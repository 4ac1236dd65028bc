#pragma once

#include <byname/reflection/status.hpp>
#include <byname/reflection/type.hpp>

namespace byname::detail {

/// A codec's failure and where it lies. The code that finds a fault calls `fail`, and each level
/// adds its step on the way out, so success costs nothing. Those functions all return false.
class ValuePath {
 public:
  /// `bad_value` is INVALID_ARGUMENT for a decoder and INTERNAL for an encoder.
  explicit ValuePath(Code bad_value) : bad_value_(bad_value) {}

  [[gnu::cold]] bool fail(Code code, std::string_view what);
  [[gnu::cold]] bool fail(std::string_view what) { return fail(bad_value_, what); }
  /// `expected int32, got 2147483648`
  [[gnu::cold]] bool expected(std::string_view wanted, std::string_view got);
  [[gnu::cold]] bool too_deep();
  [[gnu::cold]] bool too_large(std::size_t max_value_bytes);
  [[gnu::cold]] bool too_long();

  /// An empty name adds no step.
  [[gnu::cold]] bool in_field(std::string_view name);
  [[gnu::cold]] bool in_index(std::size_t index);
  /// Shows a string or integer key, and for any other the entry's `index`.
  [[gnu::cold]] bool in_key(Type type, const void* key, std::size_t index);
  [[gnu::cold]] bool in_text_key(std::string_view key);

  /// Takes over the failure of another codec, or returns true.
  bool adopt(const Status& status) { return status.ok() || fail(status.code(), status.message()); }

  /// Run a converted type's hooks. `std::invalid_argument` and `Error` become the failure.
  bool to_wire(Type converted, const void* value, void* wire);
  bool from_wire(Type converted, void* wire, void* value);

  /// `items[3].count: expected int32, got 2147483648`. A very long path loses its middle.
  [[gnu::cold]] Status status() const;

 private:
  struct Fault {
    Code code;
    std::string what;
    /// Innermost first.
    std::vector<std::string> steps;
  };

  bool run_hook(FunctionRef<void()> hook);

  Code bad_value_;
  std::unique_ptr<Fault> fault_;
};

}  // namespace byname::detail
