#include "http1/session.hpp"

#include <fmt/format.h>

#include "http1/response.hpp"

namespace byname::detail {
namespace {

/// Pipelined requests wait while this much output is unsent, and reading stops once this much of
/// them has arrived. Up to then it goes on, which is how a caller is seen to leave.
constexpr std::size_t pipeline_window = std::size_t{64} << 10U;
/// A peer that has only stopped writing looks the same as one that has gone. It gets the replies
/// that are ready within this time; then its call is cancelled.
constexpr std::chrono::milliseconds half_close_time(500);

class Http1Session final : public HttpSession, private Timer {
 public:
  Http1Session(Connection& connection, HttpHandler& handler)
      : connection_(connection),
        loop_(connection.loop()),
        handler_(handler),
        parser_(handler.limits().max_header_bytes) {}

  void on_data(std::string_view bytes) override {
    if (unread_.empty()) serve(bytes);
    if (!bytes.empty()) keep_unread(bytes);
    serve_unread();
  }

  void on_end() override {
    peer_ended_ = true;
    loop_.set_timer(*this, loop_.now() + half_close_time);
    serve_unread();
  }

  void on_writable() override {
    const std::size_t sent = handling() ? response_->take_sent() : 0;
    if (sent > 0) exchange_->on_sent(sent);
    serve_unread();
  }

  void drain() override {
    draining_ = true;
    if (response_) response_->make_last();
    if (handling()) exchange_->on_drain();
    serve_unread();
  }

  Waiting waiting() const override {
    if (handling() && (!parser_.inside_request() || response_->paused())) {
      return Waiting::for_server;
    }
    return parser_.inside_request() ? Waiting::for_peer : Waiting::idle;
  }

 private:
  using Step = RequestParser::Step;

  bool handling() const { return exchange_ && !response_->ended(); }

  void keep_unread(std::string_view bytes) {
    if (unread_.size() < kept_.size()) kept_ = Buffer(unread_);
    kept_.append(bytes);
    unread_ = kept_.view();
  }

  void serve_unread() {
    const bool wants_bytes = serve(unread_);
    if (unread_.empty()) kept_ = {};
    if (wants_bytes && (peer_ended_ || (draining_ && !parser_.inside_request()))) return end();
    if (!wants_bytes && unread_.size() >= pipeline_window) return connection_.pause_reading();
    connection_.resume_reading();
  }

  /// Takes all that it can from `input`. Returns whether only more input would let it go on.
  bool serve(std::string_view& input) {
    while (!ended_) {
      if (response_ && response_->ended()) {
        if (response_->is_last()) {
          end();
          return false;
        }
        exchange_.reset();
        if (!parser_.inside_request()) {
          response_.reset();
          handler_.note(HttpHandler::Event::progress);
        }
      }
      const bool waits = response_ ? !parser_.inside_request() || response_->paused()
                                   : connection_.output().size() >= pipeline_window;
      if (waits) return false;
      if (input.empty() || !take(parser_.next(input))) return !ended_;
    }
    return false;
  }

  /// Returns false if the parser is waiting for more input.
  bool take(const Step& step) {
    switch (step.kind) {
      case Step::Kind::needs_more:
        // A head has a timer of its own, so that it can be answered.
        if (!response_ && parser_.inside_request() && !is_linked()) {
          handler_.note(HttpHandler::Event::progress);
          loop_.set_timer(*this, loop_.now() + handler_.limits().stall_timeout);
        }
        return false;
      case Step::Kind::head: open_exchange(step.ends_request); break;
      case Step::Kind::body:
        if (step.ends_request) response_->end_request();
        if (handling() && !step.text.empty()) exchange_->on_data(step.text);
        break;
      case Step::Kind::malformed:
        refuse(400, {Code::invalid_argument, fmt::format("not an HTTP request: {}", step.text)});
        break;
      case Step::Kind::head_too_large:
        refuse([this](RequestHead& head) { refuse_large_head(handler_, head, *response_); });
        break;
    }
    if (step.ends_request && handling()) exchange_->on_end();
    return true;
  }

  void open_exchange(bool request_ended) {
    if (!peer_ended_) unlink();
    handler_.note(HttpHandler::Event::progress);
    response_.emplace(connection_, parser_.head());
    if (request_ended) response_->end_request();
    if (draining_) response_->make_last();
    RequestHead head = take_head();
    exchange_ = handler_.open(head, *response_);
    if (parser_.head().expects_continue && !request_ended) response_->invite_body();
  }

  RequestHead take_head() {
    ParsedHead& head = parser_.head();
    return {false, head.method, head.path, head.host, std::move(head.headers)};
  }

  /// For a request that cannot be read to its end, so that the next cannot be found.
  void refuse(FunctionRef<void(RequestHead&)> answer) {
    exchange_.reset();
    if (!response_) response_.emplace(connection_, parser_.head());
    response_->make_last();
    if (RequestHead head = take_head(); !response_->started()) answer(head);
    end();
  }

  void refuse(int status, const Status& reason) {
    refuse([&](RequestHead& head) { handler_.refuse(head, *response_, status, reason); });
  }

  void end() {
    ended_ = true;
    exchange_.reset();
    unlink();
    connection_.close_after_writing();
  }

  void expire() override {
    if (peer_ended_) return end();
    handler_.note(HttpHandler::Event::peer_stalled);
    handler_.note(HttpHandler::Event::progress);
    refuse(408, {Code::deadline_exceeded, "the request's head took too long (--stall-timeout)"});
  }

  Connection& connection_;
  Loop& loop_;
  HttpHandler& handler_;
  RequestParser parser_;
  Buffer kept_;
  /// The end of `kept_` that the parser has yet to take.
  std::string_view unread_;
  /// From a request's head until both it and its response have ended.
  std::optional<Http1Response> response_;
  std::unique_ptr<Exchange> exchange_;
  bool peer_ended_ = false;
  bool draining_ = false;
  bool ended_ = false;
};

}  // namespace

std::unique_ptr<HttpSession> make_http1_session(Connection& connection, HttpHandler& handler) {
  return std::make_unique<Http1Session>(connection, handler);
}

}  // namespace byname::detail
