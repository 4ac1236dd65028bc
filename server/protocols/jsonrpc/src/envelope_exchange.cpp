#include "envelope_exchange.hpp"

#include <fmt/format.h>

#include <byname/call/gathered_items.hpp>
#include <byname/codec/json_rpc.hpp>

#include "discovery.hpp"

namespace byname::detail {
namespace {

/// A batch's reply begins to leave once this much of it is ready.
constexpr std::size_t reply_part_bytes = std::size_t{256} << 10U;

class EnvelopeExchange final : public JsonExchange, private Intake::Owner, private Waiter {
 public:
  explicit EnvelopeExchange(JsonRequest request)
      : JsonExchange(std::move(request)),
        share_(*spec_.origin->peer->share),
        intake_(*this, share_, nullptr),
        unwritten_(share_, Holding::aside) {}
  ~EnvelopeExchange() override {
    for (Entry& entry : entries_) {
      if (entry.call != nullptr) entry.call->abandon();
    }
  }

  void on_end() override {
    const bool had_room = intake_.end_arrival();
    is_skimmed_ = envelope_.skim(body_.view(), scratch_);
    if (!is_skimmed_ && !parse_or_refuse()) return;
    const std::size_t bytes = body_.size() + envelope_.requests.size() *
                                                 (sizeof(Entry) + sizeof(json_rpc::RequestObject));
    intake_.keep(bytes > small_message_bytes ? Holding::overflow : Holding::aside, bytes);
    if (!had_room && share_.overloaded()) return response_.fail(429, {lane_.refuse_for_memory()});
    entries_.reserve(envelope_.requests.size());
    for (const json_rpc::RequestObject& request : envelope_.requests) {
      entries_.emplace_back(*this, request);
    }
    share_.ledger.go_or_wait(*this, {&share_, &share_});
  }

  void on_drain() override {
    for (const Entry& entry : entries_) {
      if (entry.call != nullptr) entry.call->drain();
    }
  }

 private:
  struct Entry final : CallObserver {
    Entry(EnvelopeExchange& owner, const json_rpc::RequestObject& request)
        : exchange(owner),
          id(request.id),
          is_valid(request.fault.empty()),
          discovers(request.method == discover_name) {}
    void on_messages(const HeaderBlock&, Buffer messages) override {
      exchange.gather_items(*this, messages.view());
    }
    void on_finish(Outcome& outcome) override { exchange.take_outcome(*this, outcome); }

    EnvelopeExchange& exchange;
    /// Empty for a notification.
    std::string_view id;
    bool is_valid;
    bool discovers;
    bool streams = false;
    bool answered = false;
    bool written = false;
    Call* call = nullptr;
    Failure failure;
    /// A reply message; or a stream's items, with commas between.
    Buffer result;
    /// Set while a stream runs, unless it is a notification.
    std::unique_ptr<GatheredItems> items;
    std::size_t item_bytes = 0;
  };

  Intake& intake() override { return intake_; }
  void on_room() override { let_body_come(); }
  void on_jam() override { response_.fail(429, {lane_.refuse_for_memory()}); }

  bool parse_or_refuse() {
    Status status = envelope_.parse(body_.view(), scratch_);
    if (status.ok()) return true;
    write_json_rpc_error("null", envelope_.failure, {std::move(status)}, reply_);
    response_.send(200, std::move(reply_));
    return false;
  }

  /// A call that never started may owe that to a fault in the body, which then takes precedence.
  /// False if the response has been sent.
  bool check_skimmed(Entry& entry, Failure& failure) {
    if (!parse_or_refuse()) return false;
    const json_rpc::RequestObject& request = envelope_.requests.front();
    entry.id = request.id;
    entry.is_valid = request.fault.empty();
    if (!entry.is_valid) failure = {{Code::invalid_argument, std::string(request.fault)}};
    return true;
  }

  bool try_go() override {
    for (; started_ < entries_.size(); ++started_) {
      if (envelope_.is_batch && !share_.may_open_call()) return false;
      start(entries_[started_], envelope_.requests[started_]);
    }
    return true;
  }

  void start(Entry& entry, const json_rpc::RequestObject& request) {
    if (!entry.is_valid) {
      return answer(entry, {{Code::invalid_argument, std::string(request.fault)}});
    }
    spec_.name = request.method;
    const Result<Call*> call =
        entry.discovers ? open_discovery(lane_, spec_, entry) : Call::open(lane_, spec_, entry);
    if (!call.ok()) return answer(entry, {call.status()});
    entry.call = *call;
    entry.streams = entry.call->signature().server_streams;
    if (entry.streams && !entry.id.empty()) entry.items = std::make_unique<GatheredItems>(**call);
    entry.call->run(entry.discovers ? "" : request.params);
  }

  /// For a stream's items, and for the results that a batch holds back to keep its order.
  std::size_t gathering_limit() const {
    return gathered_reply_factor * lane_.options().max_message_bytes;
  }

  void gather_items(Entry& entry, std::string_view messages) {
    const std::size_t bytes = messages.size();
    if (!entry.items) return entry.call->sent(bytes);
    entry.item_bytes += bytes;
    if (entry.item_bytes > gathering_limit()) return entry.call->fail(stream_too_long());
    entry.items->text().reserve(bytes);
    while (!messages.empty()) entry.items->add(pop_message(messages).bytes);
    entry.items->ask_for_more(bytes);
  }

  void take_outcome(Entry& entry, Outcome& outcome) {
    entry.call = nullptr;
    // They count until the reply does, or a worker would see room that is not there.
    const std::unique_ptr<GatheredItems> items = std::move(entry.items);
    if (items && outcome.started) {
      entry.result = std::move(items->text());
      items->note_reply_size(entry.result.size());
      unwritten_.set(unwritten_.bytes() + entry.result.size());
    }
    outcome.undelivered |= entry.id.empty() || !outcome.status.ok();
    if (entry.discovers) unwrap_text_reply(outcome);
    if (!envelope_.is_batch) {
      response_.headers().add(outcome.headers);
      response_.headers().add(outcome.trailers);
    }
    if (outcome.status.ok() && !entry.streams && !entry.id.empty()) {
      entry.result = std::move(outcome.reply);
      unwritten_.set(unwritten_.bytes() + entry.result.size());
    }
    answer(entry, {std::move(outcome.status), outcome.started});
  }

  Status stream_too_long() const {
    return {Code::resource_exhausted,
            fmt::format("the result is over the limit of {} bytes ({} times --max-message-bytes); "
                        "read a long stream from POST /rpc/<name>",
                        gathering_limit(), gathered_reply_factor)};
  }

  void answer(Entry& entry, Failure failure) {
    if (is_skimmed_ && !failure.status.ok() && !failure.started && !check_skimmed(entry, failure)) {
      return;
    }
    if (failure.status.code() == Code::unauthenticated && !failure.started) {
      unauthenticated_ = failure.status;
    }
    entry.failure = std::move(failure);
    entry.answered = true;
    while (in_order_ < entries_.size() && entries_[in_order_].answered)
      write(entries_[in_order_++]);
    if (in_order_ == entries_.size()) return respond();
    // Results that wait for an earlier call cannot hold calls back, as that may be one of them. So
    // when there are too many they go first, which JSON-RPC allows.
    if (unwritten_.bytes() > gathering_limit() ||
        share_.held(Holding::aside) > share_.budget->share) {
      write(entry);
    }
    if (reply_.size() >= reply_part_bytes) response_.send_part(std::move(reply_));
  }

  void write(Entry& entry) {
    if (entry.id.empty() || std::exchange(entry.written, true)) return;
    const Buffer result = std::move(entry.result);
    unwritten_.set(unwritten_.bytes() - result.size());
    if (envelope_.is_batch) reply_.push_back(has_written_ ? ',' : '[');
    has_written_ = true;
    try {
      constexpr std::size_t punctuation = 48;
      if (entry.failure.status.ok()) reply_.reserve(entry.id.size() + result.size() + punctuation);
    } catch (const std::bad_alloc&) {
      entry.failure.status = out_of_memory();
    }
    if (!entry.failure.status.ok()) {
      const int code =
          entry.is_valid ? json_rpc_code_for(entry.failure) : json_rpc::invalid_request;
      return write_json_rpc_error(entry.id, code, entry.failure, reply_);
    }
    begin_json_rpc_result(entry.id, reply_);
    if (entry.streams) reply_.push_back('[');
    reply_.append(result.view().substr(entry.streams ? 0 : message_prefix_size));
    if (entry.streams) reply_.push_back(']');
    reply_.push_back('}');
  }

  void respond() {
    // The reply may wait long for its reader, and nothing looks at the request again.
    body_ = {};
    intake_.keep(Holding::aside, 0);
    // Even a notification's sender learns that its credentials were refused.
    if (!has_written_) {
      return unauthenticated_.ok() ? response_.send(204, {})
                                   : response_.fail(401, {unauthenticated_});
    }
    if (envelope_.is_batch) reply_.push_back(']');
    response_.send(unauthenticated_.ok() ? 200 : 401, std::move(reply_));
  }

  Share& share_;
  Intake intake_;
  /// The results that are not yet in `reply_`.
  Hold unwritten_;
  Scratch scratch_{pooled_memory()};
  json_rpc::Envelope envelope_;
  bool is_skimmed_ = false;
  std::pmr::vector<Entry> entries_{pooled_memory()};
  /// How many of the first entries have been started, and how many answered.
  std::size_t started_ = 0;
  std::size_t in_order_ = 0;
  Buffer reply_;
  bool has_written_ = false;
  Status unauthenticated_;
};

}  // namespace

std::unique_ptr<Exchange> open_envelope_exchange(JsonRequest request) {
  return std::make_unique<EnvelopeExchange>(std::move(request));
}

}  // namespace byname::detail
