#include "type_adapter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <byname/client/detail/remote_types.hpp>
#include <byname/client/remote.hpp>
#include <byname/reflection/array_access.hpp>
#include <byname/reflection/names.hpp>
#include <byname/reflection/runtime_types.hpp>
#include <byname/reflection/value.hpp>

#include "conversions.hpp"

namespace byname::detail::remote {
namespace {

bool is_text(Kind kind) { return kind == Kind::string || kind == Kind::bytes; }

bool same_outline(Type local, const v1::TypeInfo& remote) {
  if (is_text(local.kind())) return remote.kind == "string" || remote.kind == "bytes";
  if (remote.kind != (local.data().is_flags ? "flags" : kind_name(local.kind()))) return false;
  if (local.kind() == Kind::tuple || local.kind() == Kind::variant) {
    return local.fields().size() == remote.fields.size();
  }
  return local.length() == 0 || remote.length == 0 || local.length() == remote.length;
}

bool is_array_element(Type local, std::span<const v1::TypeInfo> types, std::uint32_t index) {
  const v1::TypeInfo& remote = types[index];
  if (!same_outline(local, remote)) return false;
  if (local.kind() != Kind::tuple)
    return local.kind() >= Kind::boolean && local.kind() <= Kind::float64;
  const bool is_complex =
      local == type_of<std::complex<float>>() || local == type_of<std::complex<double>>();
  return is_complex && is_array_element(local.fields()[0].type, types, remote.fields[0].type);
}

/// Either side may have values that the other lacks, but no number may mean two things.
void check_enumerators(Type local, const v1::TypeInfo& remote, const std::string& path) {
  const auto& all = remote.enumerators;
  for (const Enumerator& own : local.enumerators()) {
    auto other = std::ranges::find(all, own.name, &v1::EnumeratorInfo::name);
    if (other == all.end()) other = std::ranges::find(all, own.value, &v1::EnumeratorInfo::value);
    if (other == all.end() || (other->name == own.name && other->value == own.value)) continue;
    throw std::invalid_argument(fmt::format("{}: the server has {} = {}, not {} = {}", path,
                                            other->name, other->value, own.name, own.value));
  }
}

/// What a scalar's zero on the wire decodes to; null if it is no scalar, or refuses zero.
std::shared_ptr<void> zero_of(Type type) {
  const Kind kind = type.wire().kind();
  if (kind == Kind::none || kind > Kind::enumeration) return nullptr;
  const auto box = std::make_shared<Box>(type);
  if (type.kind() == Kind::converted) {
    const std::shared_ptr<void> wire = zero_of(type.element());
    if (!wire) return nullptr;
    try {
      type.access<ConvertAccess>().from_wire(wire.get(), box->address());
    } catch (const std::exception&) {
      return nullptr;
    }
  }
  return {box, box->address()};
}

}  // namespace

Type TypeAdapter::checked(Type local) const {
  Status status = check_wire_type(local);
  if (status.ok() && direction_ == Direction::received) status = check_receivable(local);
  if (!status.ok()) throw std::invalid_argument(std::string(status.message()));
  return local;
}

Type TypeAdapter::adapt(Type local, std::uint32_t index, const std::string& path) {
  if (const auto found = adapted_.find({&local.data(), index}); found != adapted_.end()) {
    return found->second;
  }
  const v1::TypeInfo& remote = remote_[index];
  const Kind kind = local.kind();
  const bool is_remote = local == type_of<Remote>();
  if (is_remote && remote.kind == "optional") {
    return wrap(local, Kind::optional, adapt(local, remote.element, path), present_unless_null());
  }
  // A reference may be given as text, but one that is taken as text would never be released.
  if (remote.kind == "object" &&
      (is_remote || (kind == Kind::string && direction_ == Direction::sent))) {
    has_remotes_ = has_remotes_ || is_remote;
    return local;
  }
  if (direction_ == Direction::sent && remote.kind == "optional" &&
      local.wire().kind() != Kind::optional) {
    return wrap(local, Kind::optional, adapt(local, remote.element, path), always_present());
  }
  if (const Type number = v1::number_type(remote.kind)) {
    if (const Type adapted = adapt_number(local, number)) return adapted;
  }
  if (kind == Kind::string && remote.kind == "enum") {
    return wrap(local, Kind::converted, type_of<std::int32_t>(),
                enumerator_conversion(local, remote));
  }
  if (remote.kind == "array") {
    if (const Type adapted = adapt_array(local, remote)) return adapted;
  }
  if (is_remote || kind == Kind::array ||
      (kind != Kind::converted && !same_outline(local, remote))) {
    throw std::invalid_argument(fmt::format("{}: the server has {}, not {}{}", path, remote.name,
                                            local.name(),
                                            remote.kind == "object" ? "; use byname::Remote" : ""));
  }
  TypeData& data = types_.emplace_back(local.data());
  adapted_[{&local.data(), index}] = Type(&data);
  if (kind == Kind::converted) {
    data.element = adapt(local.element(), index, path);
  } else {
    adapt_contents(data, remote, path);
  }
  return Type(&data);
}

void TypeAdapter::adapt_contents(TypeData& data, const v1::TypeInfo& remote,
                                 const std::string& path) {
  switch (data.kind) {
    case Kind::string:
    case Kind::bytes: data.kind = remote.kind == "bytes" ? Kind::bytes : Kind::string; break;
    case Kind::enumeration: check_enumerators(Type(&data), remote, path); break;
    case Kind::structure: adapt_members(data, remote, path); break;
    case Kind::optional: data.element = adapt(data.element, remote.element, path); break;
    case Kind::map: data.key = adapt(data.key, remote.key, path + " (a key)"); [[fallthrough]];
    case Kind::list: data.element = adapt(data.element, remote.element, path + "[]"); break;
    default:
      for (std::size_t i = 0; i < data.fields.size(); ++i) {
        data.fields[i].wire_type =
            adapt(data.fields[i].type, remote.fields[i].type, fmt::format("{}[{}]", path, i));
      }
  }
}

Type TypeAdapter::adapt_array(Type local, const v1::TypeInfo& remote) {
  const bool is_row = local.kind() == Kind::list &&
                      local.access<ListAccess>().style() != ListAccess::Style::container;
  // The elements travel as they lie in memory, so they must be of one type.
  if ((!is_row && local.kind() != Kind::array) ||
      !is_array_element(local.element(), remote_, remote.element)) {
    return {};
  }
  if (!is_row) return local;
  const Type row = wrap(local, Kind::array, local.element(), list_as_array(local));
  types_.back().shape = {local.length() > 0 ? static_cast<std::int64_t>(local.length())
                                            : any_length};
  return row;
}

Type TypeAdapter::adapt_number(Type local, Type remote) {
  const bool sent = direction_ == Direction::sent;
  const Kind from = (sent ? local : remote).kind();
  const Kind to = (sent ? remote : local).kind();
  // All integers are varints, so one that is sure to fit needs no converting.
  if (from == to || v1::holds_all(to, from)) return local;
  const bool converts =
      is_float(to) ? is_float(from) || is_integer(from) : is_integer(to) && is_integer(from);
  if (!converts) return {};
  return wrap(local, Kind::converted, remote, number_conversion(local.kind(), remote.kind()));
}

void TypeAdapter::adapt_members(TypeData& data, const v1::TypeInfo& remote,
                                const std::string& path) {
  std::map<std::uint32_t, std::string> matched;
  for (Field& member : data.fields) {
    const v1::FieldInfo* other = v1::find_field(remote, member.name);
    for (const std::string& former : member.former_names) {
      if (other == nullptr) other = v1::find_field(remote, former);
    }
    if (other != nullptr) {
      member = adapt_field(member.type, member.offset, *other, path + '.' + member.name);
      if (matched.try_emplace(other->number, other->name).second) continue;
      throw std::invalid_argument(
          fmt::format("{}: two members of {} stand for {}", path, data.name, quoted(other->name)));
    }
    // An optional that an older server lacks arrives empty, and that server refuses one that is
    // set. Any other member would be a silent zero.
    if (member.type.wire().kind() == Kind::optional && member.number >= first_hashed_number &&
        std::ranges::count(remote.fields, member.number, &v1::FieldInfo::number) == 0) {
      continue;
    }
    throw std::invalid_argument(fmt::format("{}: the server's {} has no member {}{}", path,
                                            remote.name, quoted(member.name),
                                            v1::suggest_field(remote, member.name)));
  }
  data.index_fields();
}

Field TypeAdapter::adapt_field(Type local, std::size_t offset, const v1::FieldInfo& remote,
                               const std::string& path) {
  Field field;
  field.name = remote.name;
  field.type = local;
  field.wire_type = adapt(local, remote.type, path);
  field.offset = offset;
  field.number = remote.number;
  // A pinned field may follow plain proto3 and leave a zero out, whatever the caller's starts as.
  if (direction_ == Direction::received && remote.number < first_hashed_number) {
    field.default_value = zero_of(field.wire_type);
  }
  return field;
}

Type TypeAdapter::message(std::vector<Field> fields) {
  const auto data = overlay_struct("message", std::move(fields));
  kept_.push_back(data);
  return Type(data.get());
}

Type TypeAdapter::wrap(Type local, Kind kind, Type element, std::unique_ptr<const Access> access) {
  const TypeData& layout = local.data();
  TypeData& data = types_.emplace_back();
  data.kind = kind;
  data.name = layout.name;
  data.size = layout.size;
  data.alignment = layout.alignment;
  data.construct = layout.construct;
  data.destroy = layout.destroy;
  data.move = layout.move;
  data.element = element;
  data.access = access.get();
  kept_.emplace_back(std::move(access));
  return Type(&data);
}

}  // namespace byname::detail::remote
