#include <algorithm>
#include <byname/schema/openrpc.hpp>

#include "schemas.hpp"

namespace byname {
namespace {

using json::array_text;
using json::can_be_called;
using json::is_callback;
using json::ObjectText;

std::string method_object(const ServiceSchema& service, const Signature& signature,
                          json::Schemas& schemas) {
  std::vector<std::string> params;
  for (std::span rest = signature.request.fields(); !rest.empty(); rest = rest.subspan(1)) {
    const Field& field = rest.front();
    // No JSON-RPC caller can give a callback, and only the last can be left out by position too.
    if (std::ranges::all_of(rest, is_callback)) break;
    // OpenRPC allows no optional parameter before a required one, as a caller may go by position.
    const bool required = std::ranges::any_of(rest, &Field::required);
    params.push_back(ObjectText()
                         .add_string("name", field.name)
                         .add_string("description", field.doc)
                         .add("required", required ? "true" : "false")
                         .add("schema", schemas.of(field, field.default_value.get()).text())
                         .text());
  }
  const ObjectText reply = schemas.of(signature.reply);
  const ObjectText result =
      ObjectText()
          .add_string("name", "result")
          .add("schema", (signature.server_streams ? json::array_schema(reply) : reply).text());
  const ObjectText tag =
      ObjectText().add_string("name", service.name).add_string("description", service.doc);
  return ObjectText()
      .add_string("name", signature.full_name())
      .add_string("description", signature.doc)
      .add("tags", array_text({tag.text()}))
      .add_string("paramStructure", signature.request.data().is_overlay ? "either" : "by-name")
      .add("params", array_text(params))
      .add("result", result.text())
      .add("x-server-streaming", signature.server_streams ? "true" : "")
      .text();
}

}  // namespace

std::string openrpc_document(std::span<const ServiceSchema> services) {
  json::Schemas schemas;
  std::vector<std::string> methods;
  std::uint64_t version = 0;
  for (const ServiceSchema& service : services) {
    for (const Signature* signature : service.methods) {
      if (!can_be_called(*signature)) continue;
      methods.push_back(method_object(service, *signature, schemas));
      version ^= handle_id(*signature);
    }
  }
  // A registry has no version of its own, so this one changes whenever a signature does.
  const ObjectText info = ObjectText()
                              .add_string("title", "byname")
                              .add_string("version", fmt::format("{:016x}", version));
  return ObjectText()
      .add_string("openrpc", "1.3.2")
      .add("info", info.text())
      .add("methods", array_text(methods))
      .add("components", ObjectText().add("schemas", schemas.definitions().text()).text())
      .text();
}

}  // namespace byname
