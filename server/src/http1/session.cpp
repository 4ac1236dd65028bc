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

class Http1Session final : public Protocol, private Timer {
 public:
  explicit Http1Session(Connection& connection)
      : connection_(connection),
        lane_(connection.lane()),
        parser_(connection.peer(), lane_.options().max_header_bytes) {}

  void on_data(std::string_view bytes) override {
    if (unread_.empty()) serve(bytes);
    if (!bytes.empty()) keep_unread(bytes);
    serve_unread();
  }

  void on_end() override {
    peer_ended_ = true;
    lane_.set_timer(*this, lane_.now() + half_close_time);
    serve_unread();
  }

  void on_writable() override {
    const std::size_t sent = handling() ? response_->take_sent() : 0;
    if (sent > 0) exchange_->on_sent(sent);
    serve_unread();
  }

  void on_drain() override {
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
        if (response_->is_last()) return end(), false;
        exchange_.reset();
        if (!parser_.inside_request()) response_.reset(), connection_.note_progress();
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
          connection_.note_progress();
          lane_.set_timer(*this, lane_.now() + lane_.options().stall_timeout);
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
      case Step::Kind::head_too_large: refuse(431, headers_too_large(lane_)); break;
    }
    if (step.ends_request && handling()) exchange_->on_end();
    return true;
  }

  void open_exchange(bool request_ended) {
    if (!peer_ended_) unlink();
    connection_.note_progress();
    response_.emplace(connection_, parser_.head());
    if (request_ended) response_->end_request();
    if (draining_) response_->make_last();
    exchange_ = route_request(take_request(), *response_);
    if (parser_.head().expects_continue && !request_ended) response_->invite_body();
  }

  Request take_request() {
    RequestHead& head = parser_.head();
    return {lane_,     connection_.site(),    false, head.method, head.path,
            head.host, std::move(head.origin)};
  }

  /// For a request that cannot be read to its end, so that the next cannot be found.
  void refuse(int status, const Status& reason) {
    exchange_.reset();
    if (!response_) response_.emplace(connection_, parser_.head());
    response_->make_last();
    // An exchange may have taken it.
    if (!parser_.head().origin) parser_.head().origin = Origin::make(connection_.peer());
    if (!response_->started()) refuse_request(take_request(), *response_, status, reason);
    end();
  }

  void end() {
    ended_ = true;
    exchange_.reset();
    unlink();
    connection_.close_after_writing();
  }

  void expire() override {
    if (peer_ended_) return end();
    lane_.stats().refused(Refusal::stalled_peer);
    connection_.note_progress();
    refuse(408, {Code::deadline_exceeded, "the request's head took too long (--stall-timeout)"});
  }

  Connection& connection_;
  Lane& lane_;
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

std::unique_ptr<Protocol> make_http1_session(Connection& connection) {
  return std::make_unique<Http1Session>(connection);
}

}  // namespace byname::detail
