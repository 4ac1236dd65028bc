#pragma once

#include <byname/reflection/access.hpp>
#include <cstdint>
#include <variant>

namespace byname {

/// Kind `json`: a JSON library's value, which holds values of its own type. Only byname's codecs
/// parse and print it, so its numbers stay exact and a request's limits apply.
class JsonAccess : public ContainerAccess {
 public:
  /// What a value is, if not a scalar. `binary` is whatever a library has that JSON lacks.
  enum class Compound : std::uint8_t { array, object, binary };
  /// A `uint64_t` is above the range of `int64_t`.
  using Node = std::variant<std::monostate, bool, std::int64_t, std::uint64_t, double,
                            std::string_view, Compound>;

  virtual Node get(const void* value) const = 0;
  /// An array or an object starts empty.
  virtual void set(void* value, const Node& node) const = 0;
  /// An object's members, or an array's elements with empty keys. Stops when `visit` is false.
  virtual bool for_each(const void* value,
                        FunctionRef<bool(std::string_view key, const void* part)> visit) const = 0;
  /// Adds a null to an array, and returns it.
  virtual void* append(void* array) const = 0;
  /// Adds a null to an object, and returns it; or no address, if the key is there already.
  virtual void* insert(void* object, std::string_view key) const = 0;

  void clear(void* value) const final { set(value, {}); }

 protected:
  static Node unsigned_node(std::uint64_t number) {
    return number > INT64_MAX ? Node(number) : Node(static_cast<std::int64_t>(number));
  }
};

}  // namespace byname
