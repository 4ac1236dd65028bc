#include "results.hpp"

#include <fmt/ranges.h>

#include <byname/codec/json_string.hpp>

namespace byname::mcp {
namespace {

void begin_result(std::string_view id, Output& output) {
  detail::begin_json_rpc_result(id, output);
  output.push_back('{');
}

void end_result(bool stateless, Output& output) {
  if (stateless) {
    output.append(R"(,"resultType":"complete","_meta":{"io.modelcontextprotocol/serverInfo":)");
    output.append(server_info());
    output.push_back('}');
  }
  output.append("}}");
}

/// Each text that is not empty is a block of its own.
void write_content(std::string_view first, std::string_view second, Output& output) {
  output.append(R"("content":[{"type":"text","text":)");
  write_json_string(first, output);
  if (!second.empty()) {
    output.append(R"(},{"type":"text","text":)");
    write_json_string(second, output);
  }
  output.append("}]");
}

}  // namespace

std::string_view server_info() { return R"({"name":"byname","version":")" BYNAME_VERSION R"("})"; }

std::string revisions_json() { return fmt::format(R"(["{}"])", fmt::join(revisions, R"(",")")); }

void write_result(std::string_view id, bool stateless, std::string_view members, Output& output) {
  begin_result(id, output);
  output.append(members);
  end_result(stateless, output);
}

void write_tool_result(std::string_view id, bool stateless, std::string_view structured,
                       std::string_view note, Output& output) {
  constexpr std::size_t punctuation = 256;
  output.reserve(2 * structured.size() + punctuation);
  begin_result(id, output);
  write_content(structured, note, output);
  output.append(R"(,"structuredContent":)");
  output.append(structured);
  end_result(stateless, output);
}

void write_tool_failure(std::string_view id, bool stateless, const detail::Failure& failure,
                        std::string_view earlier, Output& output) {
  detail::Buffer error;
  write_plain_error(failure, error);
  begin_result(id, output);
  // Not structured: clients would check that against the schema of the tool's result.
  write_content(error.view(), earlier, output);
  output.append(R"(,"isError":true)");
  end_result(stateless, output);
}

void write_fault(const ClientMessage& message, const Fault& fault, Output& output) {
  if (fault.code != unsupported_revision) {
    return detail::write_json_rpc_error(message.id, fault.code, {fault.reason}, output);
  }
  detail::begin_json_rpc_error(message.id, fault.code, fault.reason, output);
  output.append(R"("supported":)" + revisions_json() + R"(,"requested":)");
  write_json_string(*message.revision, output);
  output.append("}}}");
}

}  // namespace byname::mcp
