#include <fmt/format.h>

#include <algorithm>
#include <boost/align/align_up.hpp>
#include <byname/reflection/builders.hpp>
#include <byname/reflection/names.hpp>
#include <byname/reflection/runtime_types.hpp>
#include <map>
#include <mutex>
#include <set>

#include "runtime_containers.hpp"
#include "type_identity.hpp"
#include "type_names.hpp"

namespace byname {
namespace {

const void* address_of(Type type) { return &type.data(); }

/// The type that `recipe` stands for, filled in the first time that it is asked for. `fill` may
/// ask for other types, and gets an unfinished one where they lead back.
Type intern(const std::string& recipe, FunctionRef<void(TypeData&)> fill) {
  static std::recursive_mutex mutex;
  // Never destroyed: values of these types may outlive every other static.
  static auto& types = *new std::map<std::string, TypeData>();
  const std::lock_guard lock(mutex);
  const auto [entry, is_new] = types.try_emplace(recipe);
  if (is_new) {
    fill(entry->second);
    detail::name_type(entry->second);
    detail::settle_identity(entry->second);
  }
  return Type(&entry->second);
}

Status check_part(std::string_view asked, Type part) {
  if (part && part.data().construct != nullptr && part.data().move != nullptr) return {};
  return {Code::invalid_argument,
          fmt::format("{} asked of {}, whose values cannot be made and moved", asked,
                      part ? part.name() : "no type")};
}

void destroy_first(const TypeData& data, void* value, std::size_t count) {
  while (count-- > 0) data.fields[count].type.destroy(data.fields[count].in(value));
}

void construct_members(const TypeData& data, void* value) {
  std::size_t built = 0;
  try {
    for (; built < data.fields.size(); ++built) {
      data.fields[built].type.construct(data.fields[built].in(value));
    }
  } catch (...) {
    destroy_first(data, value, built);
    throw;
  }
}

void lay_out_struct(TypeData& data, const std::vector<FieldSpec>& specs) {
  data.kind = Kind::structure;
  for (const FieldSpec& spec : specs) {
    FieldOptions options;
    options.name = spec.name;
    Field& field = data.fields.emplace_back(options.make_field(spec.type));
    field.tags = spec.tags;
    field.offset = boost::alignment::align_up(data.size, spec.type.alignment());
    data.size = field.offset + spec.type.size();
    data.alignment = std::max(data.alignment, spec.type.alignment());
  }
  data.size = boost::alignment::align_up(std::max<std::size_t>(data.size, 1), data.alignment);
  data.index_fields();
  data.construct = &construct_members;
  data.destroy = [](const TypeData& type, void* at) {
    destroy_first(type, at, type.fields.size());
  };
  data.move = [](const TypeData& type, void* to, void* from) {
    for (const Field& field : type.fields) {
      field.type.data().move(field.type.data(), field.in(to), field.in(from));
    }
  };
}

/// Whether `as_binary` has anything to change. A conversion can lead back to a type in `seen`.
bool holds_string(Type type, std::set<const void*>& seen) {
  if (!type || type.kind() == Kind::structure || !seen.insert(address_of(type)).second)
    return false;
  if (type.data().object_class != nullptr) return false;
  return type.kind() == Kind::string || holds_string(type.element(), seen) ||
         std::ranges::any_of(type.fields(),
                             [&](const Field& part) { return holds_string(part.type, seen); });
}

}  // namespace

Result<Type> struct_of(std::string name, const std::vector<FieldSpec>& fields) {
  std::string recipe = fmt::format("struct {}:{}", name.size(), name);
  for (const FieldSpec& field : fields) {
    if (Status s = check_part("struct_of", field.type); !s.ok()) return s;
    if (!is_identifier(field.name) ||
        std::ranges::count(fields, field.name, &FieldSpec::name) > 1) {
      return Status(Code::invalid_argument, "struct_of asked for a field named " +
                                                quoted(field.name) +
                                                ", which is repeated or no identifier");
    }
    recipe += fmt::format(" {} {}", field.name, address_of(field.type));
    for (const auto& [key, value] : field.tags) {
      recipe += fmt::format(" {}:{}{}:{}", key.size(), key, value.size(), value);
    }
  }
  if (name.empty()) return Status(Code::invalid_argument, "struct_of asked for a nameless struct");
  return intern(recipe, [&](TypeData& data) {
    data.name = std::move(name);
    lay_out_struct(data, fields);
  });
}

Result<Type> list_of(Type element) {
  if (Status s = check_part("list_of", element); !s.ok()) return s;
  return intern(fmt::format("list {}", address_of(element)), [&](TypeData& data) {
    data.element = element;
    detail::make_runtime_list(data);
  });
}

Result<Type> map_of(Type key, Type value) {
  for (const Type part : {key, value}) {
    if (Status s = check_part("map_of", part); !s.ok()) return s;
  }
  if (!key.comparable()) {
    return Status(Code::invalid_argument,
                  "map_of asked for keys of " + key.name() + ", which is not comparable");
  }
  return intern(fmt::format("map {} {}", address_of(key), address_of(value)), [&](TypeData& data) {
    data.key = key;
    data.element = value;
    detail::make_runtime_map(data);
  });
}

Type as_binary(Type type) {
  if (std::set<const void*> seen; !holds_string(type, seen)) return type;
  return intern(fmt::format("binary {}", address_of(type)), [type](TypeData& data) {
    data = type.data();
    data.same_as = nullptr;
    if (data.kind == Kind::string) data.kind = Kind::bytes;
    data.element = as_binary(data.element);
    for (Field& part : data.fields) part.wire_type = as_binary(part.type);
    if (data.kind != Kind::converted) data.name.clear();
  });
}

std::shared_ptr<const TypeData> overlay_struct(std::string name, std::vector<Field> fields) {
  auto data = std::make_shared<TypeData>();
  data->kind = Kind::structure;
  data->is_overlay = true;
  data->name = std::move(name);
  data->fields = std::move(fields);
  data->index_fields();
  return data;
}

}  // namespace byname
