#include "absent_fields.hpp"

#include <fmt/format.h>

#include <byname/reflection/value.hpp>

namespace byname::detail {

bool settle_absent(const Field& field, void* owner, ValuePath& path) {
  if (field.default_value != nullptr) {
    copy_value(field.type, field.in(owner), field.default_value.get());
    return true;
  }
  return !field.required ||
         path.fail(fmt::format("missing argument \"{}\" ({})", field.name, field.wire_type.name()));
}

}  // namespace byname::detail
