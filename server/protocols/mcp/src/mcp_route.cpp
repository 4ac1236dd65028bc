#include <byname/jsonrpc/json_exchange.hpp>
#include <byname/mcp/mcp_route.hpp>
#include <byname/mcp/transaction.hpp>

namespace byname::detail {
namespace {

class McpExchange final : public JsonExchange,
                          private Intake::Owner,
                          private mcp::Transaction::Listener {
 public:
  explicit McpExchange(JsonRequest request)
      : JsonExchange(std::move(request)),
        share_(*spec_.origin->peer->share),
        intake_(*this, share_, nullptr) {}
  ~McpExchange() override {
    if (transaction_) mcp::Transaction::disconnect(std::move(transaction_));
  }

  void on_end() override {
    const Buffer body = std::move(body_);
    if (!intake_.end_arrival() && share_.overloaded()) return on_jam();
    Listener& listener = *this;
    transaction_ =
        std::make_unique<mcp::Transaction>(lane_, spec_, mcp::Transaction::Carrier::http, listener);
    transaction_->start(body.view());
  }

  void on_drain() override {
    if (transaction_) transaction_->drain();
  }

 private:
  Intake& intake() override { return intake_; }
  void on_room() override { let_body_come(); }
  void on_jam() override { response_.fail(429, {lane_.refuse_for_memory()}); }

  void on_reply(mcp::Reply& reply) override {
    response_.headers().add(reply.headers);
    if (reply.json.empty() && reply.http_status == 200) {
      // A cancelled request gets no response, and only a stream of events can hold none.
      response_.headers().add("content-type", "text/event-stream");
    }
    response_.send(reply.http_status, std::move(reply.json));
  }

  Share& share_;
  Intake intake_;
  std::unique_ptr<mcp::Transaction> transaction_;
};

bool is_mcp(const Request& request) {
  const std::string_view path = request.path_alone();
  return (path == "/mcp" || path == "/mcp/") && request.lane.options().mcp;
}

std::unique_ptr<Exchange> open_mcp_exchange(const Request& request, Responder& responder) {
  std::optional<JsonRequest> admitted = admit_json_request(request, responder, Dialect::mcp);
  return admitted ? std::make_unique<McpExchange>(std::move(*admitted)) : nullptr;
}

void refuse_mcp(const Request& request, Responder& responder, int http_status,
                const Status& reason) {
  refuse_json_request(request, responder, Dialect::mcp, http_status, reason);
}

}  // namespace

const HttpRoute mcp_route{&is_mcp, &open_mcp_exchange, &refuse_mcp};

}  // namespace byname::detail
