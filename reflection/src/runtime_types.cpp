#include <fmt/format.h>

#include <algorithm>
#include <boost/align/align_up.hpp>
#include <byname/reflection/builders.hpp>
#include <byname/reflection/names.hpp>
#include <byname/reflection/runtime_types.hpp>
#include <map>
#include <mutex>

#include "runtime_containers.hpp"
#include "type_walk.hpp"

namespace byname {
namespace {

const void* identity(Type type) { return &type.data(); }

/// The type that `recipe` stands for, filled in the first time that it is asked for.
Type intern(const std::string& recipe, FunctionRef<void(TypeData&)> fill) {
  static std::mutex mutex;
  // Never destroyed: values of these types may outlive every other static.
  static auto& types = *new std::map<std::string, TypeData>();
  const std::lock_guard lock(mutex);
  const auto [entry, is_new] = types.try_emplace(recipe);
  if (is_new) {
    fill(entry->second);
    detail::name_type(entry->second);
  }
  return Type(&entry->second);
}

Status check_part(std::string_view asked, Type part) {
  if (part && part.data().construct != nullptr && part.data().move != nullptr) return {};
  return {Code::invalid_argument,
          fmt::format("{} asked of {}, whose values cannot be made and moved", asked,
                      part ? part.name() : "no type")};
}

void* member(void* value, const Field& field) {
  return static_cast<std::byte*>(value) + field.offset;
}

void destroy_first(const TypeData& data, void* value, std::size_t count) {
  while (count-- > 0) data.fields[count].type.destroy(member(value, data.fields[count]));
}

void construct_members(const TypeData& data, void* value) {
  std::size_t built = 0;
  try {
    for (; built < data.fields.size(); ++built) {
      data.fields[built].type.construct(member(value, data.fields[built]));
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
      field.type.data().move(field.type.data(), member(to, field), member(from, field));
    }
  };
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
    recipe += fmt::format(" {} {}", field.name, identity(field.type));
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
  return intern(fmt::format("list {}", identity(element)), [&](TypeData& data) {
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
  return intern(fmt::format("map {} {}", identity(key), identity(value)), [&](TypeData& data) {
    data.key = key;
    data.element = value;
    detail::make_runtime_map(data);
  });
}

Type as_binary(Type type) {
  const Kind kind = type.kind();
  if (kind == Kind::structure) return type;
  const Type element = type.element() ? as_binary(type.element()) : Type();
  std::vector<Field> parts(type.fields().begin(), type.fields().end());
  bool changed = kind == Kind::string || element != type.element();
  for (Field& part : parts) {
    part.wire_type = as_binary(part.type);
    changed = changed || part.wire_type != part.type;
  }
  if (!changed) return type;
  return intern(fmt::format("binary {}", identity(type)), [&](TypeData& data) {
    data = type.data();
    if (kind == Kind::string) data.kind = Kind::bytes;
    if (kind != Kind::converted) data.name.clear();
    data.element = element;
    data.fields = std::move(parts);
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
