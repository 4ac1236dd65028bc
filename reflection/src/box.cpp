#include <byname/reflection/value.hpp>
#include <new>

namespace byname {

Box::Box(Type type)
    : type_(type), address_(::operator new(type.size(), std::align_val_t(type.alignment()))) {
  try {
    type.construct(address_);
  } catch (...) {
    ::operator delete(address_, std::align_val_t(type.alignment()));
    throw;
  }
}

Box::~Box() {
  if (address_ == nullptr) return;
  type_.destroy(address_);
  ::operator delete(address_, std::align_val_t(type_.alignment()));
}

Result<Box> make(Type type) {
  if (!type) return Status(Code::invalid_argument, "make asked of no type");
  if (type.data().construct == nullptr) {
    return Status(Code::invalid_argument,
                  "make asked of " + type.name() + ", which has no default constructor");
  }
  return Box(type);
}

}  // namespace byname
