#pragma once

#include <byname/reflection/value.hpp>

// The steps of a walk over values, inline. Their failures are worded out of line.

namespace byname {

template <class T>
inline Result<T> Value::get_integer(std::string_view asked) const {
  if (const Kind held = integer_kind(); is_integer(held)) [[likely]] {
    const std::int64_t bits = load_integer(held, address_);
    if (bits >= 0 || is_signed(held) == std::is_signed_v<T>) return static_cast<T>(bits);
  }
  return no_integer(asked, *this);
}

inline Result<std::int64_t> Value::get_int() const {
  if (kind() == Kind::int64) [[likely]] {
    return detail::load<std::int64_t>(address_);
  }
  return get_integer<std::int64_t>("get_int");
}

inline Result<std::uint64_t> Value::get_uint() const {
  return get_integer<std::uint64_t>("get_uint");
}

inline Result<std::string_view> Value::get_string() const {
  if (!is_text()) return wrong_kind("get_string", *this);
  return is_std_string() ? std::string_view(detail::as<std::string>(address_))
                         : type().access<TextAccess>().view(address_);
}

inline Status Value::set_string(std::string_view text) const {
  if (!is_text() || !can_set()) return cannot_set("set_string", *this, is_text());
  if (is_std_string() && text.data() == detail::as<std::string>(address_).data()) {
    detail::as<std::string>(address_).erase(text.size());
  } else {
    type().access<TextAccess>().assign(address_, text);
  }
  return {};
}

inline bool Value::is_nil() const {
  return kind() == Kind::optional && type().access<OptionalAccess>().peek(address_) == nullptr;
}

inline Result<Value> Value::elem() const {
  if (kind() == Kind::optional) {
    if (const void* held = type().access<OptionalAccess>().peek(address_)) {
      return part(type().element(), held, !type().data().points_to_const);
    }
  } else if (kind() == Kind::variant) {
    const auto& access = type().access<VariantAccess>();
    if (const void* held = access.get(address_)) {
      return part(type().fields()[access.index(address_)].type, held,
                  !type().data().points_to_const);
    }
  }
  return no_elem(*this);
}

inline Result<Value> Value::field(std::size_t index) const {
  if (!has_fields() || index >= type().fields().size()) return no_field(*this, index);
  return member(type().fields()[index]);
}

inline Result<Value> Value::field(std::string_view name) const {
  const Field* found = has_fields() ? type().find_field(name) : nullptr;
  if (found == nullptr) return no_field(*this, name);
  return member(*found);
}

}  // namespace byname
