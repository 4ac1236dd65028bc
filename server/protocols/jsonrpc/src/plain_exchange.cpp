#include "plain_exchange.hpp"

#include "discovery.hpp"

namespace byname::detail {
namespace {

class PlainExchange final : public JsonExchange, private CallObserver {
 public:
  PlainExchange(JsonRequest request, std::string_view name)
      : JsonExchange(std::move(request)), discovers_(name == discover_name) {
    spec_.name = name;
    const Result<Call*> call =
        discovers_ ? open_discovery(lane_, spec_, *this) : Call::open(lane_, spec_, *this);
    if (!call.ok()) {
      fail({call.status()});
      return;
    }
    call_ = *call;
    streams_ = call_->signature().server_streams;
  }
  ~PlainExchange() override {
    if (call_ != nullptr) call_->abandon();
  }

  void on_end() override {
    const Buffer body = std::move(body_);
    call_->run(discovers_ ? "" : body.view());
  }

  void on_sent(std::size_t bytes) override {
    // The call also counts each message's prefix, which is not sent.
    unsent_ -= bytes;
    call_->sent(bytes + (unsent_ == 0 ? std::exchange(unsent_prefixes_, 0) : 0));
  }

  void on_drain() override {
    if (call_ != nullptr) call_->drain();
  }

 private:
  Intake& intake() override { return call_->intake(); }
  void on_input_wanted() override { let_body_come(); }

  void on_messages(const HeaderBlock& headers, Buffer messages) override {
    if (!response_.started()) response_.headers().add(headers);
    Buffer lines;
    lines.reserve(messages.size());
    for (std::string_view rest = messages.view(); !rest.empty();) {
      lines.append(pop_message(rest).bytes);
      lines.push_back('\n');
    }
    unsent_ += lines.size();
    unsent_prefixes_ += messages.size() - lines.size();
    response_.send_lines(std::move(lines));
  }

  void on_finish(Outcome& outcome) override {
    call_ = nullptr;
    if (discovers_) unwrap_text_reply(outcome);
    const Failure failure{std::move(outcome.status), outcome.started};
    if (!response_.started()) response_.headers().add(outcome.headers);
    if (response_.started() || (streams_ && failure.status.ok())) {
      return response_.end_lines(failure, outcome.trailers);
    }
    response_.headers().add(outcome.trailers);
    if (!failure.status.ok()) return fail(failure);
    drop_message_prefix(outcome.reply);
    response_.send(200, std::move(outcome.reply));
  }

  void fail(const Failure& failure) { response_.fail(http_status_for(failure), failure); }

  const bool discovers_;
  /// Null once the response has ended.
  Call* call_ = nullptr;
  bool streams_ = false;
  std::size_t unsent_ = 0;
  std::size_t unsent_prefixes_ = 0;
};

}  // namespace

std::unique_ptr<Exchange> open_plain_exchange(JsonRequest request, std::string_view name) {
  return std::make_unique<PlainExchange>(std::move(request), name);
}

}  // namespace byname::detail
