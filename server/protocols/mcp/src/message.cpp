#include <fmt/ranges.h>

#include <algorithm>
#include <byname/codec/base64.hpp>
#include <byname/codec/json/members.hpp>
#include <byname/codec/json_rpc.hpp>
#include <byname/mcp/message.hpp>
#include <byname/reflection/names.hpp>

namespace byname::mcp {
namespace {

using json::WantedMember;
using Form = WantedMember::Form;

constexpr std::string_view revision_key = "io.modelcontextprotocol/protocolVersion";
constexpr std::string_view capabilities_key = "io.modelcontextprotocol/clientCapabilities";
/// It is kept while its call runs.
constexpr std::size_t longest_id = 1024;

Fault bad_message(int code, std::string_view reason) {
  return {code, {Code::invalid_argument, std::string(reason)}};
}

Fault bad_params(std::string_view place, const Status& status) {
  return bad_message(json_rpc::invalid_params, fmt::format("{}: {}", place, status.message()));
}

Fault read_params(std::string_view text, Scratch& scratch, ClientMessage& message) {
  std::array<WantedMember, 6> params{{{"_meta", Form::object},
                                      {"name", Form::string},
                                      {"arguments", Form::object},
                                      {"cursor", Form::string},
                                      {"protocolVersion", Form::string},
                                      {"requestId", Form::any}}};
  if (Status s = find_members(text, params, scratch); !s.ok()) return bad_params("params", s);
  const auto& [meta, name, arguments, cursor, proposed_revision, cancelled_id] = params;
  message.tool = name.value;
  message.arguments = arguments.value;
  message.cursor = cursor.value;
  message.proposed_revision = proposed_revision.value;
  message.cancelled_id = cancelled_id.value;

  std::array<WantedMember, 2> stated{
      {{revision_key, Form::string}, {capabilities_key, Form::object}}};
  if (Status s = find_members(meta.value.value_or(""), stated, scratch); !s.ok()) {
    return bad_params("params._meta", s);
  }
  message.revision = stated[0].value;
  message.states_revision = stated[0].value.has_value();
  message.states_capabilities = stated[1].value.has_value();
  return {};
}

/// A name that a header could not carry as it is comes as `=?base64?...?=`.
bool header_says(std::string_view header, std::string_view name) {
  constexpr std::string_view opening = "=?base64?";
  if (!header.starts_with(opening) || !header.substr(opening.size()).ends_with("?=")) {
    return header == name;
  }
  header = header.substr(opening.size(), header.size() - opening.size() - 2);
  detail::Buffer room;
  return read_base64(header, room.reserve(base64_room(header))) == name;
}

Fault mismatch(std::string_view key, std::string_view body, std::optional<std::string_view> sent) {
  return bad_message(header_mismatch, fmt::format("{}: expected {} as in the body, got {}", key,
                                                  quoted(body), sent ? quoted(*sent) : "none"));
}

}  // namespace

Fault ClientMessage::parse(std::string_view text, Scratch& scratch) {
  json_rpc::Envelope envelope;
  if (Status s = envelope.parse(text, scratch); !s.ok()) return {envelope.failure, std::move(s)};
  const auto invalid = [](std::string_view reason) {
    return bad_message(json_rpc::invalid_request, reason);
  };
  if (envelope.is_batch) return invalid("MCP has no batches; send each message by itself");
  const json_rpc::RequestObject& request = envelope.requests.front();
  if (request.id.size() > longest_id) {
    return invalid(fmt::format(R"("id" is over {} bytes)", longest_id));
  }
  if (request.id != "null") id = request.id;
  method = request.method;
  if (!request.fault.empty()) return invalid(request.fault);
  if (request.id == "null" || (id.empty() && !method.starts_with("notifications/"))) {
    return invalid(R"(a request needs a string or a number as its "id")");
  }
  if (Fault fault = read_params(request.params, scratch, *this); fault.code != 0) return fault;
  if (!calls_a_tool() || tool) return {};
  return bad_message(json_rpc::invalid_params, R"(params: a tool's "name" is missing)");
}

Fault ClientMessage::check_headers(const detail::HeaderBlock& headers) {
  const auto sent_revision = headers.find("mcp-protocol-version");
  if (revision && !id.empty() && sent_revision != revision) {
    return mismatch("MCP-Protocol-Version", *revision, sent_revision);
  }
  if (!revision) revision = sent_revision;
  const bool needed = states_revision && revision == revisions[0] && !id.empty();
  const auto sent_method = headers.find("mcp-method");
  if (sent_method ? *sent_method != method : needed) {
    return mismatch("Mcp-Method", method, sent_method);
  }
  const auto sent_name = headers.find("mcp-name");
  if (calls_a_tool() && (sent_name ? !header_says(*sent_name, *tool) : needed)) {
    return mismatch("Mcp-Name", *tool, sent_name);
  }
  return {};
}

Fault ClientMessage::check_revision() const {
  if (revision && std::ranges::count(revisions, *revision) == 0) {
    return bad_message(unsupported_revision,
                       fmt::format("the protocol version {} is not one of {}", quoted(*revision),
                                   fmt::join(revisions, ", ")));
  }
  if (!is_stateless() || id.empty() || (states_revision && states_capabilities)) return {};
  return bad_message(json_rpc::invalid_params,
                     fmt::format(R"(params._meta: "{}" is missing)",
                                 states_revision ? capabilities_key : revision_key));
}

}  // namespace byname::mcp
