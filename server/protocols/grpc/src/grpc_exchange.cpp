#include <byname/grpc/framed_exchange.hpp>
#include <byname/grpc/grpc_exchange.hpp>
#include <byname/grpc/open_call.hpp>
#include <byname/schema/dispatcher.hpp>

namespace byname::detail {
namespace {

constexpr std::string_view grpc_content_type = "application/grpc";
constexpr std::string_view grpc_json_content_type = "application/grpc+json";

/// Whether there are several, and none is compressed.
bool can_bundle(std::string_view messages) {
  if (messages.size() > v1::largest_bundle) return false;
  int count = 0;
  for (; !messages.empty(); ++count) {
    if (pop_message(messages).compressed) return false;
  }
  return count > 1;
}

class GrpcExchange final : public FramedExchange {
 public:
  GrpcExchange(Responder& responder, const CallTerms& terms, bool json)
      : FramedExchange(responder, terms), json_(json), bundles_(terms.takes_bundles) {}

  HeaderBlock trailers_for(const Status& failure) const override {
    ReplyHeaders headers;
    headers.add_status(failure);
    HeaderBlock trailers;
    for (const auto& [key, value] : headers.list()) trailers.add(key, value);
    return trailers;
  }

 private:
  void add_own_headers(ReplyHeaders& headers) const override {
    headers.add("content-type", json_ ? grpc_json_content_type : grpc_content_type);
  }

  void finish(Outcome& outcome) override {
    if (!outcome.reply.empty()) on_messages(outcome.headers, std::move(outcome.reply));
    if (!started() && !outcome.headers.empty()) start(outcome.headers, false);
    ReplyHeaders trailers;
    if (!started()) add_head(trailers, outcome.headers, false);
    add_grpc_ending(trailers, outcome.status, outcome.started);
    trailers.add(outcome.trailers);
    if (started()) return responder_.finish(trailers.list());
    responder_.respond(200, trailers.list(), {});
  }

  void spell(Buffer& messages) const override {
    if (!bundles_ || !can_bundle(messages.view())) return;
    Buffer bundle;
    append_message(bundle, {messages.view()});
    messages.swap(bundle);
  }

  const bool json_;
  const bool bundles_;
};

bool is_grpc(const Request& request) {
  if (!request.http2 || request.method != "POST") return false;
  const std::string_view type = request.header("content-type");
  return type.starts_with(grpc_content_type) && !type.starts_with("application/grpc-");
}

void refuse_grpc(const Request& /*request*/, Responder& responder, int /*http_status*/,
                 const Status& reason) {
  ReplyHeaders trailers;
  trailers.add("content-type", grpc_content_type);
  trailers.add("grpc-accept-encoding", CallTerms::known_encodings);
  add_grpc_ending(trailers, reason, false);
  responder.respond(200, trailers.list(), {});
}

std::unique_ptr<Exchange> open_grpc_exchange(const Request& request, Responder& responder) {
  const CallTerms terms(request.origin->metadata, CallTerms::grpc_keys);
  const bool json = terms.content_type.starts_with(grpc_json_content_type);
  auto exchange = std::make_unique<GrpcExchange>(responder, terms, json);
  const Status refusal =
      exchange->open(request, terms, json ? Format::protobuf_json : Format::protobuf);
  if (refusal.ok()) return exchange;
  refuse_grpc(request, responder, 200, refusal);
  return nullptr;
}

}  // namespace

const HttpRoute grpc_route{&is_grpc, &open_grpc_exchange, &refuse_grpc, false};

}  // namespace byname::detail
