#pragma once

#include <byname/reflection/scalars.hpp>

#include "support/protobuf_reference.hpp"

// Puts a value into a libprotobuf message by the rules of docs/types.md, without byname's codec.

namespace byname::testing {

void fill_message(Type type, const void* value, gpb::Message& message);
void fill_field(Type type, const void* value, gpb::Message& message, int number);

inline bool is_label(Kind kind) {
  return kind == Kind::list || kind == Kind::map || kind == Kind::optional;
}

template <class Use>
void with_wire_value(Type type, const void* value, Use use) {
  const Box wire(type.element());
  type.access<ConvertAccess>().to_wire(value, wire.address());
  use(type.element(), wire.address());
}

/// Sets a singular field, or adds to a repeated one.
inline void put_record(Type type, const void* value, gpb::Message& message, int number) {
  if (type.kind() == Kind::converted) {
    return with_wire_value(type, value, [&](Type wire_type, const void* wire) {
      put_record(wire_type, wire, message, number);
    });
  }
  using R = gpb::Reflection;
  using F = gpb::FieldDescriptor;
  const R& reflection = *message.GetReflection();
  const F* field = message.GetDescriptor()->FindFieldByNumber(number);
  const auto put = [&](auto set, auto add, auto scalar) {
    (reflection.*(field->is_repeated() ? add : set))(&message, field, scalar);
  };
  const auto integer = [&] {
    return load_integer((type.element() ? type.element() : type).kind(), value);
  };
  switch (field->cpp_type()) {
    case F::CPPTYPE_BOOL: return put(&R::SetBool, &R::AddBool, detail::load<bool>(value));
    case F::CPPTYPE_INT32: return put(&R::SetInt32, &R::AddInt32, integer());
    case F::CPPTYPE_INT64: return put(&R::SetInt64, &R::AddInt64, integer());
    case F::CPPTYPE_UINT32: return put(&R::SetUInt32, &R::AddUInt32, integer());
    case F::CPPTYPE_UINT64: return put(&R::SetUInt64, &R::AddUInt64, integer());
    case F::CPPTYPE_FLOAT: return put(&R::SetFloat, &R::AddFloat, detail::load<float>(value));
    case F::CPPTYPE_DOUBLE: return put(&R::SetDouble, &R::AddDouble, detail::load<double>(value));
    case F::CPPTYPE_ENUM: {
      return put(&R::SetEnum, &R::AddEnum, field->enum_type()->FindValueByNumber(integer()));
    }
    case F::CPPTYPE_STRING: {
      const std::string text(type.access<TextAccess>().view(value));
      return field->is_repeated() ? reflection.AddString(&message, field, text)
                                  : reflection.SetString(&message, field, text);
    }
    case F::CPPTYPE_MESSAGE: break;
  }
  gpb::Message& inner = field->is_repeated() ? *reflection.AddMessage(&message, field)
                                             : *reflection.MutableMessage(&message, field);
  if (is_label(type.kind())) return fill_field(type, value, inner, 1);
  if (type.kind() == Kind::variant) {
    const std::size_t index = type.access<VariantAccess>().index(value);
    return put_record(type.fields()[index].wire_type, type.access<VariantAccess>().get(value),
                      inner, static_cast<int>(index) + 1);
  }
  if (type.kind() == Kind::timestamp || type.kind() == Kind::duration) {
    const TimeParts parts = *load_time(type, value);
    put_record(type_of<std::int64_t>(), &parts.seconds, inner, 1);
    return put_record(type_of<std::int32_t>(), &parts.nanos, inner, 2);
  }
  for (const Field& part : type.fields()) {
    fill_field(part.wire_type, static_cast<const std::byte*>(value) + part.offset, inner,
               static_cast<int>(part.number));
  }
}

inline void fill_field(Type type, const void* value, gpb::Message& message, int number) {
  if (type.kind() == Kind::converted) {
    with_wire_value(type, value, [&](Type wire_type, const void* wire) {
      fill_field(wire_type, wire, message, number);
    });
  } else if (type.kind() == Kind::list) {
    type.access<ListAccess>().for_each(value, [&](const void* element) {
      put_record(type.element(), element, message, number);
      return true;
    });
  } else if (type.kind() == Kind::map) {
    type.access<MapAccess>().for_each(value, [&](const void* key, const void* held) {
      gpb::Message& entry = *message.GetReflection()->AddMessage(
          &message, message.GetDescriptor()->FindFieldByNumber(number));
      put_record(type.key(), key, entry, 1);
      put_record(type.element(), held, entry, 2);
      return true;
    });
  } else if (type.kind() != Kind::optional) {
    put_record(type, value, message, number);
  } else if (const void* held = type.access<OptionalAccess>().get(value)) {
    put_record(type.element(), held, message, number);
  }
}

inline void fill_message(Type type, const void* value, gpb::Message& message) {
  if (type.kind() == Kind::converted) {
    return with_wire_value(type, value, [&](Type wire_type, const void* wire) {
      fill_message(wire_type, wire, message);
    });
  }
  if (type.kind() != Kind::structure && type.kind() != Kind::none) {
    return fill_field(type, value, message, 1);
  }
  for (const Field& field : type.fields()) {
    const gpb::Descriptor& descriptor = *message.GetDescriptor();
    const gpb::FieldDescriptor* declared = descriptor.field(&field - type.fields().data());
    fill_field(field.wire_type, static_cast<const std::byte*>(value) + field.offset, message,
               declared->number());
  }
}

}  // namespace byname::testing
