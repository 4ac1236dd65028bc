#include "typescript.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "name_tree.hpp"
#include "typescript_text.hpp"
#include "typescript_types.hpp"

namespace byname::cli::typescript {
namespace {

/// The modules of clients/typescript.
constexpr std::string_view runtime_source =
#include "typescript_runtime.inc"
    ;

constexpr std::string_view module_form =
    R"(// Written by `byname schema --typescript`. Write it again when the server changes.
/* eslint-disable */
/// <reference lib="es2022" />
/// <reference lib="esnext.disposable" />

{types}{classes}export interface Client {client}

/**
 * Makes a client. Nothing is sent until its first call.
 * @param address Such as "localhost:50051" or "https://rpc.example/v1"; in a page, also "/".
 */
export function connect(address: string, options: ClientOptions = {{}}): Client {{
  return new ClientCore(SERVER_SCHEMA, address, options).root as Client;
}}

// The rest is the same for every server, but for the tables at its end.
{runtime}
{shapes}
const SERVER_SCHEMA: ServerSchema = {{
  classes: [{class_names}],
  methods: [
{methods}  ],
}};)";

struct InterfaceMember {
  /// From the opening parenthesis on; empty if the name cannot be called.
  std::string signature;
  /// Comments on the methods that are left out.
  std::string notes;
};
using Node = NameNode<InterfaceMember>;

/// `await` would call a member named `then`, so that name gains an underscore.
std::string member_name(const std::string& name) {
  const bool is_then = name.starts_with("then") && name.find_first_not_of('_', 4) == name.npos;
  return is_then ? name + '_' : name;
}

std::string interface_body(const Node& node) {
  std::string lines = node.signature.empty() ? "" : doc_comment(node.doc) + node.signature + ";\n";
  for (const auto& [name, part] : node.parts) {
    const bool only_calls = !part.signature.empty() && part.parts.empty() && part.notes.empty();
    lines += fmt::format("{}{}{};\n", doc_comment(part.doc), member_key(member_name(name)),
                         only_calls ? part.signature : ": " + interface_body(part));
  }
  return braced(lines + node.notes);
}

/// Why `fetch` cannot call the method; empty if it can.
std::string_view obstacle(const v1::MethodInfo& method) {
  if (method.client_streaming) return "reads a stream";
  const bool calls_back = std::ranges::any_of(
      method.types[method.request_type].fields, [&](const v1::FieldInfo& field) {
        return field.required && method.types[field.type].kind == "callback";
      });
  return calls_back ? "needs a callback" : "";
}

class ModuleWriter {
 public:
  void add(const v1::ServiceInfo& service) {
    if (service.of_objects) types_.class_name(service.name);
    names_.add(service,
               [this](Node& owner, const v1::MethodInfo& method) { add_method(owner, method); });
  }

  std::string finish() {
    std::string classes;
    std::vector<std::string> class_names;
    for (const auto& [service, name] : types_.classes()) {
      const Node& methods = names_.classes[service];
      classes += fmt::format("{}export interface {} extends RemoteObject {}\n\n",
                             doc_comment(methods.doc), name, interface_body(methods));
      class_names.push_back(literal(service));
      if (Node& node = names_.root.find(service); node.signature.empty()) {
        node.doc = "The object behind a reference from elsewhere. This client does not renew it.";
        node.signature = "(reference: string): " + name;
      }
    }
    return fmt::format(
        module_form, fmt::arg("types", types_.type_declarations()), fmt::arg("classes", classes),
        fmt::arg("client", interface_body(names_.root)), fmt::arg("runtime", runtime_source),
        fmt::arg("shapes", types_.shape_declarations()),
        fmt::arg("class_names", fmt::to_string(fmt::join(class_names, ", "))),
        fmt::arg("methods", entries_));
  }

 private:
  void add_method(Node& owner, const v1::MethodInfo& method) {
    const std::string name = pb::last_part_of(method.name);
    if (const std::string_view why = obstacle(method); !why.empty()) {
      owner.notes += fmt::format("// {} {}, so fetch cannot call it.\n", literal(name), why);
      return;
    }
    Node& node = owner.find(name);
    node.doc = method.doc;
    node.signature =
        fmt::format("({}, options?: CallOptions): {}", arguments(method), result(method));
    add_entry(method);
  }

  std::string arguments(const v1::MethodInfo& method) {
    const TypeAt request{method.types, method.request_type};
    std::string members;
    bool needed = false;
    for (const v1::FieldInfo& field : request->fields) {
      const bool is_self = method.takes_self && &field == request->fields.data();
      if (is_self || request.at(field.type)->kind == "callback") continue;
      members += types_.member(request, field, Side::argument);
      needed |= field.required;
    }
    return fmt::format("args{}: {}", needed ? "" : "?",
                       members.empty() ? "Record<string, never>" : braced(members));
  }

  std::string result(const v1::MethodInfo& method) {
    const TypeAt reply{method.types, method.reply_type};
    if (method.server_streaming) {
      return fmt::format("AsyncGenerator<{}, void>", types_.spell(reply, Side::result));
    }
    if (reply->kind == "void") return "Promise<void>";
    if (!method.has_outputs) return fmt::format("Promise<{}>", types_.spell(reply, Side::result));
    std::string members;
    for (const v1::FieldInfo& field : reply->fields) {
      members += types_.member(reply, field, Side::result);
    }
    return fmt::format("Promise<{}>", braced(members));
  }

  void add_entry(const v1::MethodInfo& method) {
    const TypeAt reply{method.types, method.reply_type};
    entries_ += fmt::format("    {{ name: {}, request: {}", literal(method.name),
                            types_.fields_shape(reply.at(method.request_type)));
    if (reply->kind != "void" || method.server_streaming) {
      entries_ +=
          ", reply: " + (method.has_outputs ? types_.fields_shape(reply) : types_.shape(reply));
    }
    if (method.server_streaming) entries_ += ", streams: true";
    if (method.takes_self) entries_ += ", takesSelf: true";
    if (method.independent) entries_ += ", independent: true";
    entries_ += " },\n";
  }

  TypeWriter types_;
  NameTree<InterfaceMember> names_;
  std::string entries_;
};

}  // namespace
}  // namespace byname::cli::typescript

std::string byname::cli::typescript_module(const std::vector<v1::ServiceInfo>& services) {
  typescript::ModuleWriter writer;
  for (const v1::ServiceInfo& service : services) writer.add(service);
  return writer.finish();
}
