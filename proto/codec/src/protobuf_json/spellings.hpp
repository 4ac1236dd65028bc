#pragma once

#include <unordered_map>

#include "protobuf/plan.hpp"

namespace byname::pb {

/// The names that the schema gives to the fields and enumerators within a plan.
class Spellings {
 public:
  explicit Spellings(const Plan& plan);

  /// Of a struct, tuple, variant or enumeration, in the order of its fields or enumerators.
  const std::vector<std::string>& of(Type type) const { return names_.at(&type.data()); }

 private:
  std::unordered_map<const TypeData*, std::vector<std::string>> names_;
};

/// A field's `json_name`.
inline std::string_view json_name(const Node& message, const Slot& slot) {
  if (!slot.name.empty()) return slot.name;
  return &slot == &message.fields().back() ? "value" : "key";
}

inline bool has_fields(const Node& node) {
  return node.op == Op::message || node.op == Op::variant || node.op == Op::array;
}

inline const Node& unconverted(const Node& node) {
  return node.op == Op::converted ? unconverted(*node.element) : node;
}

}  // namespace byname::pb
