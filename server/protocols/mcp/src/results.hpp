#pragma once

#include <byname/jsonrpc/errors.hpp>
#include <byname/mcp/message.hpp>

// How the protocol's responses are spelled. Each `id` is JSON text.

namespace byname::mcp {

/// Names the program, as a JSON object.
std::string_view server_info();
/// The revisions, as a JSON array.
std::string revisions_json();

/// `members` are those of the result, without braces.
void write_result(std::string_view id, bool stateless, std::string_view members, Output& output);
/// `structured` is a JSON object. A `note` is for the model, beside it.
void write_tool_result(std::string_view id, bool stateless, std::string_view structured,
                       std::string_view note, Output& output);
/// A failure as a result, which a model gets to see. `earlier` is a stream's items until then.
void write_tool_failure(std::string_view id, bool stateless, const detail::Failure& failure,
                        std::string_view earlier, Output& output);
void write_fault(const ClientMessage& message, const Fault& fault, Output& output);

}  // namespace byname::mcp
