#pragma once

#include <byname/reflection/value.hpp>

namespace byname::detail {

/// The values that a struct's fields have when they are absent.
class InitialValues {
 public:
  explicit InitialValues(Type owner) {
    if (owner.kind() == Kind::structure && !owner.data().is_overlay) sample_.emplace(owner);
  }

  /// Null for a parameter with no default, and for a part of any other kind of type. The caller
  /// may change a member.
  void* of(const Field& field) const {
    return sample_ ? field.in(sample_->address()) : const_cast<void*>(field.default_value.get());
  }

  /// The same, but null for a value that is undefined.
  const void* shown(const Field& field) const { return field.required ? nullptr : of(field); }

 private:
  std::optional<Box> sample_;
};

}  // namespace byname::detail
