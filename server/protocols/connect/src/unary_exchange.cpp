#include <byname/call/body_exchange.hpp>
#include <byname/http/gzip.hpp>
#include <byname/http/reply_headers.hpp>
#include <byname/jsonrpc/errors.hpp>

#include "endings.hpp"
#include "web_request.hpp"

namespace byname::detail {
namespace {

/// A Connect call with a bare message each way.
class UnaryExchange final : public BodyExchange, private CallObserver {
 public:
  UnaryExchange(WebRequest& request, std::size_t declared_size)
      : BodyExchange(request.http.lane, request.responder, declared_size),
        format_(request.in),
        cors_headers_(std::move(request.cors_headers)),
        came_compressed_(request.terms.came_compressed()),
        accepts_gzip_(request.terms.accepts_gzip) {}
  ~UnaryExchange() override {
    if (call_ != nullptr) call_->abandon();
  }

  void open(const WebRequest& request) {
    const Result<Call*> call = request.terms.open(request.http, format_.format, *this);
    if (!call.ok()) {
      // An unknown encoding is UNIMPLEMENTED as well, but the method may exist.
      const bool bad_encoding = !request.terms.check_encoding().ok();
      return refuse_body(bad_encoding ? 501 : http_status_for({call.status()}), call.status());
    }
    call_ = *call;
    const Signature& signature = call_->signature();
    if (!signature.client_streams && !signature.server_streams) return;
    refuse_body(415, {Code::invalid_argument,
                      "content-type: expected application/connect+proto or "
                      "application/connect+json, as " +
                          signature.full_name() + " streams"});
  }

  void refuse_body(int http_status, Status reason) override {
    http_status_ = http_status;
    if (call_ != nullptr) return call_->fail(std::move(reason));
    Outcome outcome = Outcome::refusal(std::move(reason));
    on_finish(outcome);
  }

  void on_end() override {
    const Buffer body = std::move(body_);
    if (!came_compressed_ || body.empty()) return call_->run(body.view());
    Buffer message;
    append_message(message, {body.view(), true});
    call_->receive(message);
    call_->end_input();
  }

  void on_drain() override { call_->drain(); }

 private:
  Intake& intake() override { return call_->intake(); }
  void on_input_wanted() override { let_body_come(); }

  void on_finish(Outcome& outcome) override {
    call_ = nullptr;
    ReplyHeaders head;
    Buffer body;
    int http_status = 200;
    if (outcome.status.ok()) {
      head.add("content-type", format_.content_type);
      body = bare_reply(std::move(outcome.reply), head);
    } else {
      head.add("content-type", "application/json");
      write_connect_error(outcome.status, body);
      http_status =
          http_status_ != 0 ? http_status_ : http_status_for({outcome.status, outcome.started});
      if (http_status == 401) head.add("www-authenticate", "Bearer");
      if (http_status == 405) head.add("allow", "POST, OPTIONS");
    }
    if (came_compressed_) head.add("accept-encoding", CallTerms::known_encodings);
    head.add(cors_headers_);
    head.add(outcome.headers);
    HeaderBlock trailers;
    if (!outcome.status.ok() || !outcome.trailers.empty()) {
      for (const auto [key, value] : connect_trailers(outcome)) {
        trailers.add("trailer-" + std::string(key), value);
      }
      head.add(trailers);
    }
    responder_.respond(http_status, head.list(), std::move(body));
  }

  Buffer bare_reply(Buffer reply, ReplyHeaders& head) const {
    std::string_view framed = reply.view();
    const Message message = pop_message(framed);
    if (!message.compressed || !accepts_gzip_) {
      drop_message_prefix(reply);
      return reply;
    }
    head.add("content-encoding", "gzip");
    Buffer packed;
    gzip_message(message.bytes, packed);
    return packed;
  }

  const WebFormat& format_;
  const HeaderBlock cors_headers_;
  const bool came_compressed_;
  const bool accepts_gzip_;
  /// Null once the response has ended.
  Call* call_ = nullptr;
  /// Set for a failure that HTTP has a more exact word for than its code gives.
  int http_status_ = 0;
};

}  // namespace

std::unique_ptr<Exchange> open_unary_exchange(WebRequest& request, int http_status,
                                              Status refusal) {
  const std::size_t size = request.http.declared_size();
  auto exchange = std::make_unique<UnaryExchange>(request, size);
  if (!refusal.ok()) {
    exchange->refuse_body(http_status, std::move(refusal));
  } else if (Status s = request.http.lane.check_message_size(size); !s.ok()) {
    exchange->refuse_body(413, std::move(s));
  } else {
    exchange->open(request);
  }
  return exchange;
}

}  // namespace byname::detail
