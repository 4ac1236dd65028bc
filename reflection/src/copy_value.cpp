#include <byname/reflection/array_access.hpp>
#include <byname/reflection/json_access.hpp>
#include <byname/reflection/value.hpp>
#include <cstring>

namespace byname {
namespace {

void copy_list(Type type, void* to, const void* from) {
  const auto& access = type.access<ListAccess>();
  const Type element = type.element();
  if (access.style() == ListAccess::Style::container) {
    access.clear(to);
    access.for_each(from, [&](const void* source) {
      const Box copy(element);
      copy_value(element, copy.address(), source);
      access.insert(to, copy.address());
      return true;
    });
    return;
  }
  const std::size_t size = access.size(from);
  access.resize(to, size);
  for (std::size_t i = 0; i < size; ++i) {
    copy_value(element, const_cast<void*>(access.at(to, i)), access.at(from, i));
  }
}

void copy_map(Type type, void* to, const void* from) {
  const auto& access = type.access<MapAccess>();
  access.clear(to);
  access.for_each(from, [&](const void* key, const void* value) {
    const Box key_copy(type.key());
    copy_value(type.key(), key_copy.address(), key);
    copy_value(type.element(), access.insert(to, key_copy.address()), value);
    return true;
  });
}

void copy_array(Type type, void* to, const void* from) {
  detail::ArrayRows rows(type, from);
  detail::assign_rows(type, to, rows.shape(), rows.data());
}

void copy_json(const JsonAccess& access, void* to, const void* from) {
  const JsonAccess::Node node = access.get(from);
  const auto* compound = std::get_if<JsonAccess::Compound>(&node);
  if (compound != nullptr && *compound == JsonAccess::Compound::binary) {
    throw Error(Code::invalid_argument, "JSON has no binary values");
  }
  access.set(to, node);
  if (compound == nullptr) return;
  const bool is_array = *compound == JsonAccess::Compound::array;
  access.for_each(from, [&](std::string_view key, const void* part) {
    copy_json(access, is_array ? access.append(to) : access.insert(to, key), part);
    return true;
  });
}

}  // namespace

void copy_value(Type type, void* to, const void* from) {
  if (to == from) return;
  if (type.data().trivial && type.kind() != Kind::structure) {
    std::memcpy(to, from, type.size());
    return;
  }
  switch (type.kind()) {
    case Kind::string:
    case Kind::bytes:
      type.access<TextAccess>().assign(to, type.access<TextAccess>().view(from));
      break;
    case Kind::list: copy_list(type, to, from); break;
    case Kind::map: copy_map(type, to, from); break;
    case Kind::array: copy_array(type, to, from); break;
    case Kind::json: copy_json(type.access<JsonAccess>(), to, from); break;
    case Kind::optional:
      if (const void* held = type.access<OptionalAccess>().get(from)) {
        copy_value(type.element(), type.access<OptionalAccess>().emplace(to), held);
      } else {
        type.access<OptionalAccess>().reset(to);
      }
      break;
    case Kind::variant:
      if (const auto& access = type.access<VariantAccess>(); access.get(from) != nullptr) {
        const std::size_t index = access.index(from);
        copy_value(type.fields()[index].type, access.emplace(to, index), access.get(from));
      }
      break;
    case Kind::converted: {
      if (type.data().copy != nullptr) return type.data().copy(to, from);
      const Box wire(type.element());
      type.access<ConvertAccess>().to_wire(from, wire.address());
      type.access<ConvertAccess>().from_wire(wire.address(), to);
      break;
    }
    default:
      for (const Field& field : type.fields()) {
        copy_value(field.type, field.in(to), field.in(from));
      }
  }
}

}  // namespace byname
