#include <byname/call/built_in_names.hpp>
#include <byname/call/strand_executor.hpp>
#include <byname/dispatch/registry.hpp>
#include <byname/mcp/tool_server.hpp>
#include <byname/mcp/transaction.hpp>

#include "exposures.hpp"

namespace byname::detail {
namespace {

struct AwaitedReply final : mcp::Transaction::Listener {
  void on_reply(mcp::Reply& reply) override {
    json = std::move(reply.json);
    done.raise();
  }

  std::optional<Buffer> json;
  Signal done;
};

/// Runs on the lane, as the Dispatcher's calls do.
boost::asio::awaitable<std::string> send_mcp_message(mcp::ToolServer& /*server*/,
                                                     std::string_view message,
                                                     bool int64_as_strings, Context& context) {
  Call& carrier = CallContext::of(context).call;
  const CallSpec spec{{},
                      0,
                      int64_as_strings ? Format::json_with_int64_strings : Format::json,
                      Carries::reply_streams,
                      carrier.origin(),
                      context.deadline()};
  AwaitedReply reply;
  mcp::Transaction transaction(carrier.lane(), spec, mcp::Transaction::Carrier::bridge, reply);
  transaction.start(message);
  co_await wait_until(reply.done, [&reply] { return reply.json.has_value(); });
  co_return std::string(reply.json->view());
}

}  // namespace

void expose_mcp(Pipeline& pipeline) {
  if (!pipeline.options().mcp) return;
  const auto as_strings = arg("int64_as_strings").number(2);
  pipeline.built_ins().expose(
      std::string(mcp_service_name), std::make_shared<mcp::ToolServer>(pipeline.catalog()),
      Class<mcp::ToolServer>()
          .doc("The Model Context Protocol, for callers that speak gRPC.")
          .def("send", &send_mcp_message, arg("message").number(1).bytes(), as_strings, concurrent,
               nonblocking, "Takes one JSON-RPC message, and gives its response if it has one.")
          .def("answer", &mcp::ToolServer::answer, arg("message").number(1), as_strings, concurrent,
               "The part of send, and of /mcp, that answers any message but a tool call."));
}

}  // namespace byname::detail
