#pragma once

#include <byname/reflection/value.hpp>

namespace byname::detail {

/// An initial value of any type for the length of a scope, on the stack if it is small: a map's
/// key, a set's element or a converted type's wire value.
class Temporary {
 public:
  explicit Temporary(Type type) : type_(type) {
    if (type.size() <= sizeof room_ && type.alignment() <= alignof(std::max_align_t)) {
      type.construct(room_);
    } else {
      address_ = box_.emplace(type).address();
    }
  }
  Temporary(const Temporary&) = delete;
  Temporary& operator=(const Temporary&) = delete;
  ~Temporary() {
    if (!box_) type_.destroy(room_);
  }

  void* address() const { return address_; }

 private:
  alignas(std::max_align_t) std::byte room_[128];
  Type type_;
  void* address_ = room_;
  std::optional<Box> box_;
};

}  // namespace byname::detail
