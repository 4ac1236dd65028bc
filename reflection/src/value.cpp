#include <fmt/format.h>

#include <byname/reflection/names.hpp>
#include <byname/reflection/scalars.hpp>
#include <byname/reflection/value.hpp>
#include <cmath>
#include <limits>

#include "type_walk.hpp"

namespace byname {
namespace {

std::string_view name_of(Value value) {
  return value.valid() ? std::string_view(value.type().name()) : "an empty Value";
}

Status refusal(std::string_view asked, Value value, std::string_view reason) {
  return {Code::invalid_argument, fmt::format("{} asked of {}: {}", asked, name_of(value), reason)};
}

Status check_type(std::string_view asked, Value owner, Type expected, Value given) {
  if (given.type() == expected) return {};
  const bool namesake = name_of(given) == expected.name();
  return refusal(asked, owner,
                 fmt::format("expected {}, got {}", expected.name(),
                             namesake ? "another C++ type of that name" : name_of(given)));
}

/// Whether `given` is an `expected` of which `copy_of` can make a true copy.
Status check_copy(std::string_view asked, Value owner, Type expected, Value given) {
  Status status = check_type(asked, owner, expected, given);
  if (!status.ok()) return status;
  detail::any_within(expected, [&](Type part) {
    if (part.data().construct == nullptr) {
      status = refusal(asked, owner, part.name() + " has no default constructor");
    } else if (part.data().send_only != nullptr && !part.data().trivial) {
      status = refusal(asked, owner, part.name() + ": " + part.data().send_only);
    } else if (detail::is_opaque(part)) {
      status = refusal(asked, owner, part.name() + " describes no members");
    }
    return !status.ok();
  });
  return status;
}

Box copy_of(Value value) {
  Box copy(value.type());
  copy_value(value.type(), copy.address(), value.address());
  return copy;
}

}  // namespace

Status Value::wrong_kind(std::string_view asked, Value value) {
  return {Code::invalid_argument, fmt::format("{} asked of {}", asked, name_of(value))};
}

Status Value::cannot_set(std::string_view asked, Value value, bool right_kind) {
  if (!right_kind) return wrong_kind(asked, value);
  return {Code::failed_precondition,
          fmt::format("{} asked of {} {}", asked,
                      (value.flags() & read_only) != 0 ? "a read-only" : "an unsettable",
                      name_of(value))};
}

Status Value::no_integer(std::string_view asked, Value value) {
  if (!is_integer(value.integer_kind())) return wrong_kind(asked, value);
  return {Code::out_of_range,
          fmt::format("{} asked of a {} that does not fit", asked, name_of(value))};
}

Status Value::no_elem(Value value) {
  if (value.kind() != Kind::optional && value.kind() != Kind::variant) {
    return wrong_kind("elem", value);
  }
  return {Code::failed_precondition, "elem asked of an empty " + value.type().name()};
}

Status Value::no_field(Value value, std::size_t index) {
  if (!value.has_fields()) return wrong_kind("field", value);
  return {Code::out_of_range, fmt::format("field {} asked of {}, which has {}", index,
                                          name_of(value), value.type().fields().size())};
}

Status Value::no_field(Value value, std::string_view name) {
  if (!value.has_fields()) return wrong_kind("field", value);
  std::vector<std::string_view> known;
  for (const Field& field : value.type().fields()) known.emplace_back(field.name);
  return {Code::not_found, fmt::format("field {} asked of {}, which has none by that name{}",
                                       quoted(name), name_of(value), suggestion(name, known))};
}

template <class T>
Status Value::set_integer(std::string_view asked, T number) const {
  const Kind held = integer_kind();
  if (!is_integer(held) || !can_set()) return cannot_set(asked, *this, is_integer(held));
  const bool allowed =
      kind() != Kind::enumeration || is_declared(type(), static_cast<std::int64_t>(number));
  if (allowed && store_integer(held, address_, number)) return {};
  return {Code::out_of_range, fmt::format("{}({}) asked of {}", asked, number, name_of(*this))};
}

Result<bool> Value::get_bool() const {
  if (kind() != Kind::boolean) return wrong_kind("get_bool", *this);
  return detail::load<bool>(address_);
}

Result<double> Value::get_float() const {
  if (!is_float(kind())) return wrong_kind("get_float", *this);
  return kind() == Kind::float32 ? detail::load<float>(address_) : detail::load<double>(address_);
}

Status Value::set(Value other) const {
  const bool assignable = valid() && type().data().move != nullptr;
  if (!assignable || !can_set()) return cannot_set("set", *this, assignable);
  if (Status s = check_copy("set", *this, type(), other); !s.ok()) return s;
  if (is_text() || type().data().trivial) {
    copy_value(type(), address_, other.address_);
  } else {
    // Through a copy, because `other` may lie inside this value.
    copy_value(type(), address_, copy_of(other).address());
  }
  return {};
}

Status Value::set_bool(bool value) const {
  if (kind() != Kind::boolean || !can_set()) {
    return cannot_set("set_bool", *this, kind() == Kind::boolean);
  }
  *static_cast<bool*>(address_) = value;
  return {};
}

Status Value::set_int(std::int64_t value) const { return set_integer("set_int", value); }

Status Value::set_uint(std::uint64_t value) const { return set_integer("set_uint", value); }

Status Value::set_float(double value) const {
  if (!is_float(kind()) || !can_set()) return cannot_set("set_float", *this, is_float(kind()));
  if (kind() == Kind::float64) {
    *static_cast<double*>(address_) = value;
  } else if (std::isfinite(value) && std::abs(value) > std::numeric_limits<float>::max()) {
    return {Code::out_of_range, fmt::format("set_float({}) asked of float", value)};
  } else {
    *static_cast<float*>(address_) = static_cast<float>(value);
  }
  return {};
}

Result<Value> Value::emplace() const {
  if (kind() != Kind::optional || !can_set()) {
    return cannot_set("emplace", *this, kind() == Kind::optional);
  }
  return part(type().element(), type().access<OptionalAccess>().emplace(address_), true);
}

Result<std::size_t> Value::size() const {
  if (has_fields()) return type().fields().size();
  if (is_text()) return type().access<TextAccess>().view(address_).size();
  if (kind() != Kind::list && kind() != Kind::map) return wrong_kind("size", *this);
  return type().access<ContainerAccess>().size(address_);
}

Result<Value> Value::index(std::size_t position) const {
  if (kind() != Kind::list) return wrong_kind("index", *this);
  const auto& access = type().access<ListAccess>();
  if (const std::size_t size = access.size(address_); position >= size) {
    return Status(Code::out_of_range,
                  fmt::format("index {} asked of a {} of size {}", position, type().name(), size));
  }
  const void* element = access.at(address_, position);
  if (element == nullptr) {
    // The bits of a vector<bool> have no address, so a constant stands in.
    access.for_each(address_, [&](const void* bit) {
      element = detail::lasting_bool(bit);
      return position-- > 0;
    });
  }
  return part(type().element(), element, access.mutable_elements());
}

Status Value::append(Value element) const {
  const bool grows = kind() == Kind::list && !type().data().is_view &&
                     type().access<ListAccess>().style() != ListAccess::Style::array;
  if (!grows || !can_set()) return cannot_set("append", *this, grows);
  if (Status s = check_copy("append", *this, type().element(), element); !s.ok()) return s;
  type().access<ListAccess>().insert(address_, copy_of(element).address());
  return {};
}

Result<Value> Value::find(Value key) const {
  if (kind() != Kind::map) return wrong_kind("find", *this);
  if (Status s = check_type("find", *this, type().key(), key); !s.ok()) return s;
  const void* found = type().access<MapAccess>().find(address_, key.address_);
  if (found == nullptr) return Status(Code::not_found, "no such key in this " + type().name());
  return part(type().element(), found, true);
}

Status Value::insert(Value key, Value value) const {
  if (kind() != Kind::map || !can_set()) return cannot_set("insert", *this, kind() == Kind::map);
  if (Status s = check_copy("insert", *this, type().key(), key); !s.ok()) return s;
  if (Status s = check_copy("insert", *this, type().element(), value); !s.ok()) return s;
  const Box copy = copy_of(value);
  void* slot = type().access<MapAccess>().insert(address_, copy_of(key).address());
  copy_value(value.type(), slot, copy.address());
  return {};
}

Status Value::for_each(FunctionRef<void(Value, Value)> visit) const {
  if (kind() == Kind::list) {
    const auto& access = type().access<ListAccess>();
    access.for_each(address_, [&](const void* element) {
      visit({}, part(type().element(), element, access.mutable_elements()));
      return true;
    });
  } else if (kind() == Kind::map) {
    type().access<MapAccess>().for_each(address_, [&](const void* key, const void* value) {
      visit(part(type().key(), key, false), part(type().element(), value, true));
      return true;
    });
  } else {
    return wrong_kind("for_each", *this);
  }
  return {};
}

Result<bool> Value::equals(Value other) const {
  if (!valid() || !type().comparable()) return wrong_kind("equals", *this);
  if (Status s = check_type("equals", *this, type(), other); !s.ok()) return s;
  return compare_values(type(), address_, other.address_) == 0;
}

}  // namespace byname
