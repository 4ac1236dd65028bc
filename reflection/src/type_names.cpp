#include "type_names.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <boost/core/demangle.hpp>
#include <byname/reflection/names.hpp>
#include <byname/reflection/type_of.hpp>

namespace byname::detail {
namespace {

/// A part's name. Only types still being built lack one, and those are ours to change.
const std::string& name_of(Type type) {
  if (type.name().empty()) name_type(const_cast<TypeData&>(type.data()));
  return type.name();
}

/// The JSON key of a variant's alternative: the bare name of a described type, else its kind.
std::string alternative_name(Type type) {
  const std::string& chosen = type.data().wire_name;
  std::string_view name = chosen.empty() ? name_of(type) : chosen;
  name = name.substr(0, name.find('<'));
  name.remove_prefix(name.find_last_of(":.") + 1);
  if (type.kind() == Kind::none) return "none";
  // `char` is the name of a type, not of a kind.
  if (type.kind() == Kind::int8 && name == "char") return "int8";
  return std::string(is_identifier(name) ? name : kind_name(type.kind()));
}

void name_parts(TypeData& data) {
  std::vector<std::string> names;
  for (const Field& part : data.fields) {
    names.push_back(data.kind == Kind::tuple ? "item" : alternative_name(part.type));
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    const auto clashes = [&](const std::string& name) { return folded(name) == folded(names[i]); };
    const bool numbered = data.kind == Kind::tuple || std::ranges::count_if(names, clashes) > 1;
    data.fields[i].name = numbered ? fmt::format("{}_{}", names[i], i + 1) : names[i];
  }
  data.index_fields();
}

}  // namespace

void name_type(TypeData& data) {
  if (!data.name.empty()) return;
  if (data.kind == Kind::converted) {
    data.name = name_of(data.element);
    return;
  }
  std::vector<std::string> parts;
  if (const CallbackType* callback = data.callback) {
    for (const Field& argument : callback->arguments.fields()) {
      parts.push_back(name_of(argument.type));
    }
    data.name =
        fmt::format("callback({}) -> {}", fmt::join(parts, ", "), name_of(callback->result));
    return;
  }
  if (data.key) parts.push_back(name_of(data.key));
  if (data.kind == Kind::list || data.kind == Kind::map || data.kind == Kind::optional ||
      data.kind == Kind::array) {
    parts.push_back(name_of(data.element));
  }
  for (const std::int64_t length : data.shape)
    parts.push_back(length < 0 ? "?" : std::to_string(length));
  if (data.length > 0) parts.push_back(std::to_string(data.length));
  for (const Field& part : data.fields) parts.push_back(name_of(part.wire_type));
  if (!data.fields.empty()) name_parts(data);
  data.name = kind_name(data.kind);
  if (!parts.empty()) data.name += fmt::format("<{}>", fmt::join(parts, ", "));
}

std::string readable_name(const std::type_info& type) {
  std::string name = boost::core::demangle(type.name());
  boost::erase_all(name, "(anonymous namespace)::");
  boost::erase_all(name, "__cxx11::");
  return name;
}

}  // namespace byname::detail
