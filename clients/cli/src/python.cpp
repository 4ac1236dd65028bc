#include "python.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <byname/codec/names/keywords.hpp>

#include "name_tree.hpp"
#include "python_text.hpp"
#include "python_types.hpp"

namespace byname::cli::python {
namespace {

constexpr std::string_view module_form =
    R"("""Written by `byname schema --python`. Write it again when the server changes."""
# flake8: noqa

from __future__ import annotations

{imports}

{types}{classes}connect = {typed}[Client]().connector({connect})
connect_async = {typed}[AsyncClient]().connector({connect_async}))";

/// A batch's classes refer to the others, and so come after them.
constexpr std::array flavours{Flavour{false, false}, Flavour{true, false}, Flavour{false, true},
                              Flavour{true, true}};
/// The attributes of a client, and of a call in a batch, which hide the server's.
constexpr std::string_view client_attributes = "batch close with_options";
constexpr std::string_view pending_attributes = "exception metadata result";

struct Callee {
  /// Null if the name is only a holder of others.
  const v1::MethodInfo* method = nullptr;
};
using Node = NameNode<Callee>;

/// Every name that a class of the module may have as a member, and the module's own.
std::set<std::string> reserved_names(const std::vector<v1::ServiceInfo>& services) {
  std::set<std::string> names{"Client",  "AsyncClient",   "Batch",      "AsyncBatch",
                              "connect", "connect_async", "annotations"};
  for (const v1::ServiceInfo& service : services) {
    for (const v1::MethodInfo& method : service.methods) {
      for (const std::string& part : name_parts(method.name)) names.insert(part);
      for (const v1::TypeInfo& type : method.types) {
        if (type.kind != "struct") continue;
        for (const v1::FieldInfo& field : type.fields) names.insert(field.name);
      }
    }
  }
  return names;
}

class ModuleWriter {
 public:
  explicit ModuleWriter(const std::vector<v1::ServiceInfo>& services)
      : types_(reserved_names(services)) {
    for (const v1::ServiceInfo& service : services) {
      if (service.of_objects) types_.class_name(service.name, {});
      names_.add(service, [this](Node& owner, const v1::MethodInfo& method) {
        owner.find(pb::last_part_of(method.name)).method = &method;
        // A class with no methods is in no listing.
        for (const v1::TypeInfo& type : method.types) {
          if (type.kind == "object") types_.class_name(type.name, {});
        }
      });
    }
  }

  std::string finish() {
    for (const Flavour flavour : flavours) {
      for (const std::string& service : types_.classes()) declare_object(service, flavour);
      declare_client(flavour);
    }
    const std::string typed = types_.stub("Typed");
    const std::string connect = types_.imported("byname", "connect");
    const std::string connect_async = types_.imported("byname", "connect_async");
    return fmt::format(module_form, fmt::arg("imports", types_.imports()),
                       fmt::arg("types", types_.declarations()), fmt::arg("classes", text_),
                       fmt::arg("typed", typed), fmt::arg("connect", connect),
                       fmt::arg("connect_async", connect_async));
  }

 private:
  void declare(const std::string& name, const std::string& bases, const std::string& lines) {
    text_ += fmt::format("class {}({}, {}):{}\n\n", name, bases, types_.typing("Protocol"),
                         suite(lines));
  }

  void declare_client(Flavour flavour) {
    const std::string lines =
        members(names_.root, "", flavour.batch ? "" : client_attributes, flavour);
    const std::string prefix = flavour.prefix();
    if (flavour.batch) return declare(prefix, types_.stub(prefix), lines);
    declare(prefix + "Client", types_.stub(fmt::format("{0}Client[\"{0}Batch\"]", prefix)), lines);
  }

  void declare_object(const std::string& service, Flavour flavour) {
    const Node& node = names_.classes[service];
    const std::string& name = types_.class_name(service, flavour);
    std::string lines = docstring(node.doc) + members(node, service, "", flavour);
    if (!flavour.batch) {
      lines += fmt::format("@{}\ndef _in_batch_(self) -> {}: ...\n", types_.builtin("property"),
                           types_.class_name(service, {flavour.async, true}));
      return declare(name, types_.stub(flavour.prefix() + "Object"), lines);
    }
    declare(name, types_.stub("Scope"), lines);
    const std::string pending =
        types_.stub(fmt::format("Pending[{}]", types_.class_name(service, flavour.direct())));
    declare(types_.pending_name(service, flavour), types_.stub("Scope") + ", " + pending,
            docstring(node.doc) + members(node, service, pending_attributes, flavour));
  }

  /// It declares the classes of the node's parts. Only indexing reaches the `hidden` ones.
  std::string members(const Node& node, const std::string& path, std::string_view hidden,
                      Flavour flavour) {
    std::string lines;
    for (const auto& [name, part] : node.parts) {
      if (name.starts_with('_') || is_one_of(name, hidden)) continue;
      if (part.method != nullptr) {
        lines += function(attribute_name(name), *part.method, flavour);
        continue;
      }
      const std::string full_name = pb::qualified(path, name);
      const std::string& scope = types_.global(flavour.prefix() + "scope " + full_name,
                                               flavour.prefix() + type_name(full_name) + "Scope");
      declare(scope, types_.stub("Scope"),
              docstring(part.doc) + members(part, full_name, "", flavour));
      lines += fmt::format("{}: {}\n{}", attribute_name(name), scope, docstring(part.doc));
    }
    return lines;
  }

  std::string function(const std::string& name, const v1::MethodInfo& method, Flavour flavour) {
    if (flavour.batch && (method.client_streaming || method.server_streaming)) return {};
    std::string doc = method.doc;
    const std::string list = method.client_streaming ? items_parameter(method, flavour)
                                                     : parameters(method, flavour, doc);
    const std::string body = docstring(doc);
    return fmt::format("def {}({}) -> {}:{}", name, list, result(method, flavour),
                       body.empty() ? " ...\n" : suite(body + "...\n"));
  }

  std::string items_parameter(const v1::MethodInfo& method, Flavour flavour) {
    const std::string item =
        types_.spell({method.types, method.request_type}, Side::argument, flavour);
    std::string items = fmt::format("{}[{}]", types_.abc("Iterable"), item);
    if (flavour.async) items += fmt::format(" | {}[{}]", types_.abc("AsyncIterable"), item);
    return fmt::format("self, items: {}, /", items);
  }

  /// It adds their docs to `doc`.
  std::string parameters(const v1::MethodInfo& method, Flavour flavour, std::string& doc) {
    const TypeAt request{method.types, method.request_type};
    const std::vector<std::string> names = part_names(request->fields);
    const auto first = names.begin() + (method.takes_self && !names.empty() ? 1 : 0);
    std::string list = "self";
    while (std::find(first, names.end(), list) != names.end()) list += '_';
    // Python has no required parameter after one with a default, so the server checks those.
    bool has_default = false;
    for (std::size_t i = first - names.begin(); i < names.size(); ++i) {
      const v1::FieldInfo& field = request->fields[i];
      const TypeAt type = request.at(field.type);
      const bool takes_none = !field.required && is_one_of(type->kind, "object callback");
      has_default |= !field.required;
      list += fmt::format(", {}: {}{}{}", names[i], types_.spell(type, Side::argument, flavour),
                          takes_none ? " | None" : "", has_default ? " = ..." : "");
      if (field.doc.empty()) continue;
      doc += fmt::format("{}:param {}: {}", doc.empty() ? "" : "\n\n", names[i], field.doc);
    }
    return list;
  }

  std::string result(const v1::MethodInfo& method, Flavour flavour) {
    const TypeAt reply{method.types, method.reply_type};
    const TypeAt held = reply->kind == "optional" ? reply.element() : reply;
    if (held->kind == "object" && !method.server_streaming) {
      if (flavour.batch) return types_.pending_name(held->name, flavour);
      // Few methods that return a pointer ever return null, so a check for None is not demanded.
      std::string object = types_.class_name(held->name, flavour);
      if (reply->kind == "optional") object += " | " + types_.typing("Any");
      return flavour.async ? types_.stub(fmt::format("Entering[{}]", object)) : object;
    }
    std::string value = method.has_outputs ? types_.spell_outputs(reply, method.name, flavour)
                                           : types_.spell(reply, Side::result, flavour);
    if (flavour.batch) return types_.stub(fmt::format("Pending[{}]", value));
    if (method.server_streaming) {
      return types_.stub(fmt::format("{}[{}]", flavour.async ? "Streaming" : "Replies", value));
    }
    if (!flavour.async) return value;
    return fmt::format("{0}[{1}, {1}, {2}]", types_.abc("Coroutine"), types_.typing("Any"), value);
  }

  TypeWriter types_;
  NameTree<Callee> names_;
  /// The classes that have methods, in the order in which Python needs them.
  std::string text_;
};

}  // namespace
}  // namespace byname::cli::python

std::string byname::cli::python_module(const std::vector<v1::ServiceInfo>& services) {
  return python::ModuleWriter(services).finish();
}
