#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "commands.hpp"
#include "json_text.hpp"
#include "terminal.hpp"

namespace byname::cli {
namespace {

/// What `list` prints in a pipe, for each method.
struct ListedMethod {
  std::string name;
  std::string signature;
  std::string doc;
};
BOOST_DESCRIBE_STRUCT(ListedMethod, (), (name, signature, doc))

std::string with_doc(std::string_view line, std::string_view doc) {
  if (doc.empty()) return std::string(line);
  return fmt::format("{}  # {}", line, doc.substr(0, doc.find('\n')));
}

void print_doc(std::string_view doc) {
  while (!doc.empty()) {
    const std::string_view line = doc.substr(0, doc.find('\n'));
    print_line(fmt::format("  {}", line));
    doc.remove_prefix(std::min(line.size() + 1, doc.size()));
  }
}

/// A class of objects is marked, as its methods are of no use without a reference.
std::string heading_of(const v1::ServiceInfo& service) {
  return (service.of_objects ? "object " : "") + service.name;
}

void print_field(const v1::MethodInfo& method, const v1::FieldInfo& field) {
  print_line(with_doc(fmt::format("  {}: {}{}{}", field.name, method.types[field.type].name,
                                  field.default_json.empty() ? "" : " = ", field.default_json),
                      field.doc));
}

/// The request, a reply of outputs and a callback's arguments are spelled out in the signature.
bool is_in_signature(const v1::MethodInfo& method, std::size_t type) {
  const auto takes_it = [type](const v1::TypeInfo& other) {
    return other.kind == "callback" && other.key == type;
  };
  return (type == method.request_type && !method.client_streaming) ||
         (type == method.reply_type && method.has_outputs) ||
         std::ranges::any_of(method.types, takes_it);
}

void print_method(const v1::MethodInfo& method) {
  print_line(method.name.substr(0, method.name.rfind('.') + 1) + method.signature);
  print_doc(method.doc);
  for (std::size_t type = 0; type < method.types.size(); ++type) {
    for (const v1::FieldInfo& field : method.types[type].fields) {
      if (is_in_signature(method, type) && !field.doc.empty()) print_field(method, field);
    }
  }
}

void print_types(const v1::MethodInfo& method, std::set<std::string>& printed) {
  for (std::size_t index = 0; index < method.types.size(); ++index) {
    const v1::TypeInfo& type = method.types[index];
    const bool has_names = type.kind == "struct" || type.kind == "variant" || type.kind == "enum" ||
                           type.kind == "flags" || type.kind == "object";
    if (!has_names || is_in_signature(method, index) || !printed.insert(type.name).second) continue;
    print_line(with_doc(
        type.kind == "variant" ? '\n' + type.name : fmt::format("\n{} {}", type.kind, type.name),
        type.doc));
    for (const v1::FieldInfo& field : type.fields) print_field(method, field);
    for (const v1::EnumeratorInfo& value : type.enumerators) {
      print_line(with_doc(fmt::format("  {} = {}", value.name, value.value), value.doc));
    }
  }
}

/// The service with this name, or a nameless one that holds the method with this name.
v1::ServiceInfo look_up(const Client& client, const std::string& name) {
  for (v1::ServiceInfo& service : client.list({name + '.', true})) {
    if (service.name == name) return std::move(service);
  }
  v1::ServiceInfo lone;
  lone.methods.push_back(client.describe({name}).method);
  return lone;
}

}  // namespace

void list(const Client& client, const std::string& prefix, bool built_in, Style style) {
  std::vector<ListedMethod> listed;
  for (const v1::ServiceInfo& service : client.list({prefix})) {
    if (service.built_in && !built_in && prefix.empty()) continue;
    if (style == Style::readable) {
      print_line(with_doc((listed.empty() ? "" : "\n") + heading_of(service), service.doc));
    }
    for (const v1::MethodInfo& method : service.methods) {
      listed.push_back({method.name, method.signature, method.doc});
      if (style == Style::readable) print_line(with_doc("  " + method.signature, method.doc));
      if (style == Style::names) print_line(method.name);
    }
  }
  if (style == Style::json) print_line(to_json(listed));
  if (style == Style::readable && listed.empty()) print_line("no methods");
}

void describe(const Client& client, const std::string& name, Style style) {
  const v1::ServiceInfo found = look_up(client, name);
  const bool is_service = !found.name.empty();
  if (style == Style::json) {
    return print_line(is_service ? to_json(found) : to_json(found.methods[0]));
  }
  if (style == Style::names) {
    for (const v1::MethodInfo& method : found.methods) {
      if (is_service) print_line(method.name);
      if (is_service || method.client_streaming) continue;
      for (const v1::FieldInfo& field : method.types[method.request_type].fields) {
        print_line(field.name);
      }
    }
    return;
  }
  if (is_service) print_line(heading_of(found));
  print_doc(found.doc);
  for (const v1::MethodInfo& method : found.methods) {
    if (is_service) print_line("");
    print_method(method);
  }
  std::set<std::string> printed{found.name};
  for (const v1::MethodInfo& method : found.methods) print_types(method, printed);
}

}  // namespace byname::cli
