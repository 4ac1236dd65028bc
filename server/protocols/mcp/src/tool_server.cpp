#include <fmt/ranges.h>

#include <byname/call/built_in_names.hpp>
#include <byname/mcp/tool_server.hpp>
#include <byname/reflection/names.hpp>
#include <byname/schema/tools.hpp>

#include "results.hpp"

namespace byname::mcp {
namespace {

/// Many clients read only the first page. It ends between two services.
constexpr std::size_t tools_in_a_page = 1000;
constexpr std::string_view cursor_prefix = "after:";

constexpr std::string_view capabilities = R"("capabilities":{"tools":{}})";
/// Objects come and go at any time, and each caller sees its own tools.
constexpr std::string_view no_caching = R"("ttlMs":0,"cacheScope":"private")";

bool may_use(const detail::Binding& binding, const Caller* caller) {
  return binding.allows(caller) && is_tool(binding.signature);
}

Result<std::string> initialize(const ClientMessage& message) {
  if (!message.proposed_revision) {
    return Status(Code::invalid_argument, R"(params: "protocolVersion" is missing)");
  }
  const bool is_known =
      std::count(revisions.begin() + 1, revisions.end(), *message.proposed_revision) > 0;
  return fmt::format(R"("protocolVersion":"{}",{},"serverInfo":{})",
                     is_known ? *message.proposed_revision : revisions[1], capabilities,
                     server_info());
}

}  // namespace

ToolServer& ToolServer::of(const detail::Pipeline& pipeline) {
  return *static_cast<ToolServer*>(
      pipeline.built_in_catalog().find(detail::mcp_answer_name)->object());
}

Result<std::string> ToolServer::answer(std::string_view text, bool int64_as_strings,
                                       Context& context) {
  Scratch scratch(detail::pooled_memory());
  ClientMessage message;
  if (const Fault fault = message.parse(text, scratch); fault.code != 0) return fault.reason;
  const std::string_view method = message.method;
  if (message.id.empty()) {
    if (method == "notifications/cancelled" && message.cancelled_id) {
      session_calls.cancel({context.caller() != nullptr ? context.caller()->name : "",
                            std::string(context.metadata(session_header).value_or("")),
                            std::string(*message.cancelled_id)});
    }
    return std::string();
  }
  if (method == "tools/list") return list_tools(message, int64_as_strings, context.caller());
  if (method == "server/discover") {
    return fmt::format(R"("supportedVersions":{},{},{})", revisions_json(), capabilities,
                       no_caching);
  }
  if (!message.is_stateless()) {
    if (method == "initialize") return initialize(message);
    if (method == "ping") return std::string();
  }
  return Status(Code::unimplemented, "there is no MCP method " + quoted(method) +
                                         " here; use tools/list and tools/call");
}

Result<std::string> ToolServer::list_tools(const ClientMessage& message, bool int64_as_strings,
                                           const Caller* caller) const {
  const std::string_view cursor = message.cursor.value_or(cursor_prefix);
  if (!cursor.starts_with(cursor_prefix)) {
    return Status(Code::invalid_argument, "params: no list gave the cursor " + quoted(cursor));
  }
  std::vector<std::string> tools;
  std::string last;
  std::string next_page;
  std::string after(cursor.substr(cursor_prefix.size()));
  while (const auto service = catalog_.service_after(after)) {
    after = service->name();
    if (tools.size() >= tools_in_a_page) {
      next_page = fmt::format(R"(,"nextCursor":"{}{}")", cursor_prefix, last);
      break;
    }
    for (const detail::Binding* binding : service->bindings()) {
      if (!may_use(*binding, caller)) continue;
      tools.push_back(describe_tool(binding->signature, service->doc(), int64_as_strings));
      last = service->name();
    }
  }
  return fmt::format(R"("tools":[{}]{}{}{})", fmt::join(tools, ","), next_page,
                     message.is_stateless() ? "," : "", message.is_stateless() ? no_caching : "");
}

Status ToolServer::unknown_tool(std::string_view tool, const Caller* caller) const {
  std::string method(tool);
  std::ranges::replace(method, '-', '.');
  const auto near = catalog_.methods_like(
      method, [caller](const detail::Binding& binding) { return may_use(binding, caller); });
  std::vector<std::string> names;
  for (const auto& binding : near) names.push_back(tool_name(binding->name));
  const std::vector<std::string_view> views(names.begin(), names.end());
  return {Code::unimplemented, "unknown tool " + quoted(tool) + suggestion(tool, views)};
}

}  // namespace byname::mcp
