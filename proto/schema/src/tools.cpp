#include <algorithm>
#include <byname/schema/tools.hpp>

#include "inline_schemas.hpp"

namespace byname::mcp {
namespace {

using json::InlineSchemas;
using json::ObjectText;

ObjectText result_schema(const Signature& signature, bool int64_as_strings) {
  const ResultShape shape = result_shape(signature);
  if (shape == ResultShape::empty) return json::closed_object({});
  ObjectText reply =
      InlineSchemas(InlineSchemas::Direction::written, int64_as_strings).of(signature.reply);
  if (shape == ResultShape::bare) return reply;
  if (shape == ResultShape::wrapped) {
    return json::closed_object(ObjectText().add("result", reply.text()))
        .add("required", R"(["result"])");
  }
  const ObjectText complete = json::typed("boolean").add_string(
      "description", "False if the stream was stopped before its end.");
  return json::closed_object(ObjectText()
                                 .add("items", json::array_schema(reply).text())
                                 .add("complete", complete.text()))
      .add("required", R"(["items","complete"])");
}

std::string tool_description(const Signature& signature, std::string_view service_doc) {
  std::string text =
      signature.doc.empty() ? fmt::format("Calls {}.", signature.full_name()) : signature.doc;
  if (!service_doc.empty()) text += fmt::format("\n\n{}: {}", signature.service, service_doc);
  return text;
}

}  // namespace

bool is_tool(const Signature& signature) { return json::can_be_called(signature); }

std::string tool_name(std::string_view method) {
  constexpr std::size_t head = 14;
  constexpr std::size_t tail = 30;
  std::string name(method);
  std::ranges::replace(name, '.', '-');
  if (name.size() <= longest_tool_name) return name;
  return fmt::format("{}--{:016x}--{}", name.substr(0, head), detail::hash_id_text(method),
                     name.substr(name.size() - tail));
}

ResultShape result_shape(const Signature& signature) {
  if (signature.server_streams) return ResultShape::items;
  const Kind kind = signature.reply.wire().kind();
  if (kind == Kind::none) return ResultShape::empty;
  return kind == Kind::structure ? ResultShape::bare : ResultShape::wrapped;
}

std::string describe_tool(const Signature& signature, std::string_view service_doc,
                          bool int64_as_strings) {
  InlineSchemas arguments(InlineSchemas::Direction::read, int64_as_strings);
  return ObjectText()
      .add_string("name", tool_name(signature.full_name()))
      .add_string("title", signature.full_name())
      .add_string("description", tool_description(signature, service_doc))
      .add("inputSchema", arguments.of(signature.request).text())
      .add("outputSchema", result_schema(signature, int64_as_strings).text())
      .add("annotations", fmt::format(R"({{"readOnlyHint":{}}})", signature.read_only))
      .text();
}

}  // namespace byname::mcp
