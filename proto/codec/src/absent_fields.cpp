#include "absent_fields.hpp"

#include <fmt/format.h>

#include <byname/reflection/value.hpp>

namespace byname::detail {

bool settle_absent(const Field& field, void* owner, ValuePath& path) {
  if (field.omission_bit != 0) {
    *reinterpret_cast<std::uint64_t*>(static_cast<std::byte*>(owner) + field.omissions_offset) |=
        field.omission_bit;
  }
  if (field.default_value != nullptr) {
    copy_value(field.type, field.in(owner), field.default_value.get());
    return true;
  }
  return !field.required ||
         path.fail(fmt::format("missing {} \"{}\" ({})", field.is_member ? "field" : "argument",
                               field.name, field.wire_type.name()));
}

}  // namespace byname::detail
