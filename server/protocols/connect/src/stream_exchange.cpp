#include <byname/grpc/framed_exchange.hpp>

#include "base64_reader.hpp"
#include "endings.hpp"
#include "web_request.hpp"

namespace byname::detail {
namespace {

/// A gRPC-Web call, or a Connect stream. A browser cannot read trailers, so the status is the
/// body's last frame.
class StreamExchange final : public FramedExchange {
 public:
  explicit StreamExchange(WebRequest& request)
      : FramedExchange(request.responder, request.terms),
        reads_text_(request.in.protocol == WebProtocol::grpc_web_text),
        out_(request.out),
        cors_headers_(std::move(request.cors_headers)) {}

  void refuse(Status reason) {
    Outcome outcome = Outcome::refusal(std::move(reason));
    finish(outcome);
  }

  void on_data(std::string_view bytes) override {
    reads_text_ ? read_text(bytes, false) : FramedExchange::on_data(bytes);
  }

  void on_end() override {
    if (reads_text_) read_text({}, true);
    if (!has_ended()) FramedExchange::on_end();
  }

 private:
  void read_text(std::string_view text, bool last) {
    Buffer bytes;
    if (base64_.read(text, last, bytes)) return FramedExchange::on_data(bytes.view());
    fail({Code::internal, "the body is not base64, which application/grpc-web-text must be"});
  }

  void add_own_headers(ReplyHeaders& headers) const override {
    headers.add("content-type", out_.content_type);
    headers.add(cors_headers_);
  }

  void spell(Buffer& bytes) const override {
    if (out_.protocol != WebProtocol::grpc_web_text) return;
    Buffer text;
    write_base64(bytes.view(), text);
    bytes = std::move(text);
  }

  void finish(Outcome& outcome) override {
    Buffer body = std::move(outcome.reply);
    const bool compressing = !body.empty() && body.data()[0] != 0;
    // A whole response would wait for the end of the request.
    if (!started() && client_streams()) start(outcome.headers, compressing);
    ReplyHeaders head;
    if (!started()) add_head(head, outcome.headers, compressing);
    compress_marked(body);
    if (out_.protocol == WebProtocol::connect_stream) {
      write_connect_ending(outcome, body);
    } else {
      write_grpc_web_ending(outcome, body);
    }
    spell(body);
    if (!started()) return responder_.respond(200, head.list(), std::move(body));
    responder_.send(std::move(body));
    responder_.finish({});
  }

  const bool reads_text_;
  const WebFormat& out_;
  const HeaderBlock cors_headers_;
  Base64Reader base64_;
};

}  // namespace

std::unique_ptr<Exchange> open_stream_exchange(WebRequest& request, Status refusal) {
  auto exchange = std::make_unique<StreamExchange>(request);
  if (refusal.ok()) refusal = exchange->open(request.http, request.terms, request.in.format);
  if (refusal.ok()) return exchange;
  exchange->refuse(std::move(refusal));
  return nullptr;
}

}  // namespace byname::detail
