#include <fmt/format.h>

#include <byname/reflection/names.hpp>
#include <byname/reflection/scalars.hpp>
#include <byname/reflection/value.hpp>
#include <cmath>
#include <limits>

namespace byname {
namespace {

std::string_view name_of(Value value) {
  return value.valid() ? std::string_view(value.type().name()) : "an empty Value";
}

[[gnu::cold]] Status wrong_kind(std::string_view asked, Value value) {
  return {Code::invalid_argument, fmt::format("{} asked of {}", asked, name_of(value))};
}

[[gnu::cold]] Status not_settable(std::string_view asked, Value value) {
  return {Code::failed_precondition,
          fmt::format("{} asked of {} {}", asked,
                      (value.flags() & Value::read_only) != 0 ? "a read-only" : "an unsettable",
                      name_of(value))};
}

Status check_set(std::string_view asked, Value value, bool right_kind) {
  if (!right_kind) return wrong_kind(asked, value);
  return value.can_set() ? Status() : not_settable(asked, value);
}

Status check_type(std::string_view asked, Value owner, Type expected, Value given) {
  if (given.type() == expected) return {};
  return {Code::invalid_argument, fmt::format("{} asked of {}: expected {}, got {}", asked,
                                              name_of(owner), expected.name(), name_of(given))};
}

bool is_text(Kind kind) { return kind == Kind::string || kind == Kind::bytes; }

Kind integer_kind(Value value) {
  return value.kind() == Kind::enumeration ? value.type().element().kind() : value.kind();
}

template <class T>
Result<T> get_integer(std::string_view asked, Value value) {
  const Kind kind = integer_kind(value);
  if (!is_integer(kind)) return wrong_kind(asked, value);
  const std::int64_t bits = load_integer(kind, value.address());
  if (bits < 0 && is_signed(kind) != std::is_signed_v<T>) {
    return Status(Code::out_of_range,
                  fmt::format("{} asked of a {} that does not fit", asked, name_of(value)));
  }
  return static_cast<T>(bits);
}

template <class T>
Status set_integer(std::string_view asked, Value value, T number) {
  if (Status s = check_set(asked, value, is_integer(integer_kind(value))); !s.ok()) return s;
  if (value.kind() == Kind::enumeration
          ? store_enumerator(value.type(), value.address(), static_cast<std::int64_t>(number))
          : store_integer(value.kind(), value.address(), number)) {
    return {};
  }
  return {Code::out_of_range, fmt::format("{}({}) asked of {}", asked, number, name_of(value))};
}

Box copy_of(Value value) {
  Box copy(value.type());
  copy_value(value.type(), copy.address(), value.address());
  return copy;
}

}  // namespace

Value Value::part(Type type, const void* address, bool changeable) const {
  unsigned flags = flags_;
  // As in C++, what a pointer or a span leads to is not const because the pointer is.
  if (type_.data().is_pointer || type_.data().is_view) flags |= settable | indirect;
  return {type, const_cast<void*>(address), flags | (changeable ? 0U : read_only)};
}

Result<bool> Value::get_bool() const {
  if (kind() != Kind::boolean) return wrong_kind("get_bool", *this);
  return detail::load<bool>(address_);
}

Result<std::int64_t> Value::get_int() const { return get_integer<std::int64_t>("get_int", *this); }

Result<std::uint64_t> Value::get_uint() const {
  return get_integer<std::uint64_t>("get_uint", *this);
}

Result<double> Value::get_float() const {
  if (!is_float(kind())) return wrong_kind("get_float", *this);
  return kind() == Kind::float32 ? detail::load<float>(address_) : detail::load<double>(address_);
}

Result<std::string_view> Value::get_string() const {
  if (!is_text(kind())) return wrong_kind("get_string", *this);
  return type_.access<TextAccess>().view(address_);
}

Status Value::set(Value other) const {
  const bool assignable =
      valid() && type_.data().move != nullptr && type_.data().construct != nullptr;
  if (Status s = check_set("set", *this, assignable); !s.ok()) return s;
  if (Status s = check_type("set", *this, type_, other); !s.ok()) return s;
  // Through a copy, because `other` may lie inside this value.
  type_.data().move(type_.data(), address_, copy_of(other).address());
  return {};
}

Status Value::set_bool(bool value) const {
  if (Status s = check_set("set_bool", *this, kind() == Kind::boolean); !s.ok()) return s;
  *static_cast<bool*>(address_) = value;
  return {};
}

Status Value::set_int(std::int64_t value) const { return set_integer("set_int", *this, value); }

Status Value::set_uint(std::uint64_t value) const { return set_integer("set_uint", *this, value); }

Status Value::set_float(double value) const {
  if (Status s = check_set("set_float", *this, is_float(kind())); !s.ok()) return s;
  if (kind() == Kind::float64) {
    *static_cast<double*>(address_) = value;
  } else if (std::isfinite(value) && std::abs(value) > std::numeric_limits<float>::max()) {
    return {Code::out_of_range, fmt::format("set_float({}) asked of float", value)};
  } else {
    *static_cast<float*>(address_) = static_cast<float>(value);
  }
  return {};
}

Status Value::set_string(std::string_view text) const {
  if (Status s = check_set("set_string", *this, is_text(kind())); !s.ok()) return s;
  type_.access<TextAccess>().assign(address_, text);
  return {};
}

bool Value::is_nil() const {
  return kind() == Kind::optional && type_.access<OptionalAccess>().get(address_) == nullptr;
}

Result<Value> Value::elem() const {
  if (kind() == Kind::optional) {
    if (const void* held = type_.access<OptionalAccess>().get(address_)) {
      return part(type_.element(), held, !type_.data().points_to_const);
    }
  } else if (kind() == Kind::variant) {
    const auto& access = type_.access<VariantAccess>();
    if (const void* held = access.get(address_)) {
      return part(type_.fields()[access.index(address_)].type, held, true);
    }
  } else {
    return wrong_kind("elem", *this);
  }
  return Status(Code::failed_precondition, "elem asked of an empty " + type_.name());
}

Result<Value> Value::emplace() const {
  if (Status s = check_set("emplace", *this, kind() == Kind::optional); !s.ok()) return s;
  return part(type_.element(), type_.access<OptionalAccess>().emplace(address_), true);
}

Status Value::no_field(std::size_t index) const {
  if (!has_fields()) return wrong_kind("field", *this);
  return {Code::out_of_range, fmt::format("field {} asked of {}, which has {}", index, type_.name(),
                                          type_.fields().size())};
}

Status Value::no_field(std::string_view name) const {
  if (!has_fields()) return wrong_kind("field", *this);
  std::vector<std::string_view> known;
  for (const Field& field : type_.fields()) known.emplace_back(field.name);
  return {Code::not_found, fmt::format("field {} asked of {}, which has none by that name{}",
                                       quoted(name), type_.name(), suggestion(name, known))};
}

Result<std::size_t> Value::size() const {
  if (has_fields()) return type_.fields().size();
  if (is_text(kind())) return type_.access<TextAccess>().view(address_).size();
  if (kind() == Kind::list) return type_.access<ListAccess>().size(address_);
  if (kind() == Kind::map) return type_.access<MapAccess>().size(address_);
  return wrong_kind("size", *this);
}

Result<Value> Value::index(std::size_t position) const {
  if (kind() != Kind::list) return wrong_kind("index", *this);
  const auto& access = type_.access<ListAccess>();
  if (const std::size_t size = access.size(address_); position >= size) {
    return Status(Code::out_of_range,
                  fmt::format("index {} asked of a {} of size {}", position, type_.name(), size));
  }
  const void* element = access.at(address_, position);
  if (element == nullptr) {
    return Status(Code::unimplemented, "index asked of a " + type_.name() +
                                           " whose elements have no address; use for_each");
  }
  return part(type_.element(), element, access.mutable_elements());
}

Status Value::append(Value element) const {
  const bool grows = kind() == Kind::list && !type_.data().is_view &&
                     type_.access<ListAccess>().style() != ListAccess::Style::array;
  if (Status s = check_set("append", *this, grows); !s.ok()) return s;
  if (Status s = check_type("append", *this, type_.element(), element); !s.ok()) return s;
  type_.access<ListAccess>().insert(address_, copy_of(element).address());
  return {};
}

Result<Value> Value::find(Value key) const {
  if (kind() != Kind::map) return wrong_kind("find", *this);
  if (Status s = check_type("find", *this, type_.key(), key); !s.ok()) return s;
  const void* found = type_.access<MapAccess>().find(address_, key.address_);
  if (found == nullptr) return Status(Code::not_found, "no such key in this " + type_.name());
  return part(type_.element(), found, true);
}

Status Value::insert(Value key, Value value) const {
  if (Status s = check_set("insert", *this, kind() == Kind::map); !s.ok()) return s;
  if (Status s = check_type("insert", *this, type_.key(), key); !s.ok()) return s;
  if (Status s = check_type("insert", *this, type_.element(), value); !s.ok()) return s;
  const Box copy = copy_of(value);
  void* slot = type_.access<MapAccess>().insert(address_, copy_of(key).address());
  copy_value(value.type_, slot, copy.address());
  return {};
}

Status Value::for_each(FunctionRef<void(Value, Value)> visit) const {
  if (kind() == Kind::list) {
    const auto& access = type_.access<ListAccess>();
    access.for_each(address_, [&](const void* element) {
      return visit({}, part(type_.element(), element, access.mutable_elements())), true;
    });
  } else if (kind() == Kind::map) {
    type_.access<MapAccess>().for_each(address_, [&](const void* key, const void* value) {
      return visit(part(type_.key(), key, false), part(type_.element(), value, true)), true;
    });
  } else {
    return wrong_kind("for_each", *this);
  }
  return {};
}

Result<bool> Value::equals(Value other) const {
  if (!valid() || !type_.comparable()) return wrong_kind("equals", *this);
  if (Status s = check_type("equals", *this, type_, other); !s.ok()) return s;
  return compare_values(type_, address_, other.address_) == 0;
}

}  // namespace byname
