#pragma once

#include <byname/mcp/long_names.hpp>
#include <byname/mcp/message.hpp>
#include <byname/mcp/session_calls.hpp>

namespace byname::mcp {

/// What a server's MCP requests share. It is the object of the built-in service byname.v1.Mcp.
/// Thread-safe.
class ToolServer {
 public:
  explicit ToolServer(const detail::Catalog& catalog) : long_names(catalog), catalog_(catalog) {}
  static ToolServer& of(const detail::Pipeline& pipeline);

  /// The members of the result of any message but a tool call. Those come as calls of this method,
  /// so that they need what any call does, and a long list holds up no I/O thread.
  Result<std::string> answer(std::string_view text, bool int64_as_strings, Context& context);
  /// The refusal of a name, which suggests only what the caller may use.
  Status unknown_tool(std::string_view tool, const Caller* caller) const;

  LongNames long_names;
  SessionCalls session_calls;

 private:
  Result<std::string> list_tools(const ClientMessage& message, bool int64_as_strings,
                                 const Caller* caller) const;

  const detail::Catalog& catalog_;
};

}  // namespace byname::mcp
