// MCP: any message and headers get 202, or one line of JSON with either a result or an error.
// After a byte of choices, an input's first line is its Mcp-Name and the rest is its body.

#include <byname/codec/json/members.hpp>
#include <byname/mcp/mcp_route.hpp>
#include <byname/mcp/message.hpp>

#include "fuzz/route_trial.hpp"

namespace byname::detail {
namespace {

constexpr std::array<std::string_view, 4> mcp_methods{"tools/call", "tools/list", "server/discover",
                                                      "initialize"};

void try_message(std::uint8_t choices, std::string_view name, std::string_view text) {
  static auto& trial = *new RouteTrial(mcp_route);
  const std::string_view method = mcp_methods[choices % mcp_methods.size()];
  const bool stateless = (choices & 4U) != 0;
  std::string body(text);
  // Few inputs would find the envelope by themselves.
  if ((choices & 8U) != 0) {
    body = R"({"jsonrpc":"2.0","id":1,"method":")" + std::string(method) + R"(","params":{)" +
           ((choices & 16U) != 0 ? R"("name":"f-Echo-one",)" : "") +
           ((choices & 32U) != 0
                ? R"("_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28",)"
                  R"("io.modelcontextprotocol/clientCapabilities":{}},)"
                : "") +
           body + "}}";
  }
  const RouteTrial::Answer answer =
      trial.post("/mcp",
                 {{"mcp-protocol-version", mcp::revisions[stateless ? 0 : 1]},
                  {"mcp-method", stateless ? method : ""},
                  {"mcp-name", name},
                  {mcp::session_header, "s"}},
                 body, body.size() + 1);
  if (answer.status == 202 && answer.body.empty()) return;

  using Form = json::WantedMember::Form;
  std::array<json::WantedMember, 2> outcome{{{"result", Form::object}, {"error", Form::object}}};
  Scratch scratch;
  if (!find_members(answer.body, outcome, scratch).ok() ||
      outcome[0].value.has_value() == outcome[1].value.has_value() ||
      answer.body.find('\n') != answer.body.size() - 1) {
    std::abort();
  }
}

}  // namespace
}  // namespace byname::detail

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 1) return 0;
  const std::string_view text(reinterpret_cast<const char*>(data) + 1, size - 1);
  const std::size_t name_end = text.find('\n') + 1;
  byname::detail::try_message(data[0], text.substr(0, std::max<std::size_t>(name_end, 1) - 1),
                              text.substr(name_end));
  return 0;
}
