#include "jsonrpc/envelope_exchange.hpp"

#include <fmt/format.h>

#include <byname/proto/json_rpc.hpp>

#include "jsonrpc/discovery.hpp"

namespace byname::detail {
namespace {

/// A batch's results, or a stream's items, may together be this many times `--max-message-bytes`.
constexpr std::size_t gathered_reply_factor = 8;

class EnvelopeExchange final : public JsonExchange {
 public:
  explicit EnvelopeExchange(JsonRequest request) : JsonExchange(std::move(request)) {}
  ~EnvelopeExchange() override {
    for (const Entry& entry : entries_) {
      if (entry.call != nullptr) entry.call->abandon();
    }
  }

  void on_end() override {
    Scratch scratch(pooled_memory());
    json_rpc::Envelope envelope;
    if (Status s = envelope.parse(body_.view(), scratch); !s.ok()) {
      write_json_rpc_error("null", envelope.failure, {std::move(s)}, reply_);
      return response_.send(200, std::move(reply_));
    }
    is_batch_ = envelope.is_batch;
    entries_.reserve(envelope.requests.size());
    for (const json_rpc::Request& request : envelope.requests) {
      entries_.emplace_back(*this, request);
    }
    for (std::size_t i = 0; i < entries_.size(); ++i) start(entries_[i], envelope.requests[i]);
  }

  void on_drain() override {
    for (const Entry& entry : entries_) {
      if (entry.call != nullptr) entry.call->drain();
    }
  }

 private:
  struct Entry final : CallObserver {
    Entry(EnvelopeExchange& owner, const json_rpc::Request& request)
        : exchange(owner),
          id(request.id),
          is_valid(request.fault.empty()),
          discovers(request.method == discover_name) {}
    void on_messages(const Metadata&, Buffer messages) override {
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
    Call* call = nullptr;
    Failure failure;
    /// A reply message; or a stream's items so far, with commas between.
    Buffer result;
  };

  void start(Entry& entry, const json_rpc::Request& request) {
    if (!entry.is_valid) {
      return answer(entry, {{Code::invalid_argument, std::string(request.fault)}});
    }
    if (!overflow_.ok()) return answer(entry, {overflow_});
    spec_.name = request.method;
    const Result<Call*> call =
        entry.discovers ? open_discovery(lane_, spec_, entry) : Call::open(lane_, spec_, entry);
    if (!call.ok()) return answer(entry, {call.status()});
    entry.call = *call;
    entry.streams = entry.call->signature().server_streams;
    entry.call->run(entry.discovers ? "" : request.params);
  }

  void gather_items(Entry& entry, std::string_view messages) {
    if (!make_room(entry, messages.size())) return;
    entry.call->sent(messages.size());
    while (!entry.id.empty() && !messages.empty()) {
      if (!entry.result.empty()) entry.result.push_back(',');
      entry.result.append(pop_message(messages).bytes);
    }
  }

  void take_outcome(Entry& entry, Outcome& outcome) {
    entry.call = nullptr;
    if (entry.discovers) unwrap_discovery(outcome);
    if (!is_batch_) {
      response_.add_headers(outcome.headers);
      response_.add_headers(outcome.trailers);
    }
    if (outcome.status.ok() && !entry.streams) {
      if (!make_room(entry, outcome.reply.size())) return answer(entry, {overflow_, true});
      if (!entry.id.empty()) entry.result = std::move(outcome.reply);
    }
    answer(entry, {std::move(outcome.status), outcome.started});
  }

  /// Past the limit, every call that has no answer yet fails, and those not started never are.
  bool make_room(const Entry& entry, std::size_t bytes) {
    if (entry.id.empty() || (!is_batch_ && !entry.streams)) return true;
    const std::size_t limit = gathered_reply_factor * lane_.options().max_message_bytes;
    const std::size_t held = hold_.bytes() + bytes;
    Status room = held - body_.size() <= limit ? hold_.try_set(held) : reply_too_large(limit);
    if (room.ok()) return true;
    overflow_ = std::move(room);
    for (const Entry& other : entries_) {
      if (other.call != nullptr) other.call->fail(overflow_);
    }
    return false;
  }

  static Status reply_too_large(std::size_t limit) {
    return {
        Code::resource_exhausted,
        fmt::format("the reply is over the limit of {} bytes ({} times --max-message-bytes); send "
                    "smaller batches, and read a long stream from POST /rpc/<name>",
                    limit, gathered_reply_factor)};
  }

  void answer(Entry& entry, Failure failure) {
    if (failure.status.code() == Code::unauthenticated && !failure.started) {
      unauthenticated_ = failure.status;
    }
    entry.failure = std::move(failure);
    entry.answered = true;
    while (written_ < entries_.size() && entries_[written_].answered) write(entries_[written_++]);
    if (written_ == entries_.size()) respond();
  }

  void write(Entry& entry) {
    if (entry.id.empty()) return;
    const Buffer result = std::move(entry.result);
    if (is_batch_) reply_.push_back(reply_.empty() ? '[' : ',');
    if (!entry.failure.status.ok()) {
      const int code =
          entry.is_valid ? json_rpc_code_for(entry.failure) : json_rpc::invalid_request;
      return write_json_rpc_error(entry.id, code, entry.failure, reply_);
    }
    constexpr std::size_t punctuation = 48;
    reply_.reserve(entry.id.size() + result.size() + punctuation);
    reply_.append(R"({"jsonrpc":"2.0","id":)");
    reply_.append(entry.id);
    reply_.append(R"(,"result":)");
    if (entry.streams) reply_.push_back('[');
    reply_.append(result.view().substr(entry.streams ? 0 : message_prefix_size));
    if (entry.streams) reply_.push_back(']');
    reply_.push_back('}');
  }

  void respond() {
    hold_.set(body_.size());
    // Even a notification's sender learns that its credentials were refused.
    if (reply_.empty()) {
      return unauthenticated_.ok() ? response_.send(204, {})
                                   : response_.fail(401, {unauthenticated_});
    }
    if (is_batch_) reply_.push_back(']');
    response_.send(unauthenticated_.ok() ? 200 : 401, std::move(reply_));
  }

  std::pmr::vector<Entry> entries_{pooled_memory()};
  /// How many of the entries are in `reply_`.
  std::size_t written_ = 0;
  Buffer reply_;
  Status overflow_;
  Status unauthenticated_;
  bool is_batch_ = false;
};

}  // namespace

std::unique_ptr<Exchange> open_envelope_exchange(JsonRequest request) {
  return std::make_unique<EnvelopeExchange>(std::move(request));
}

}  // namespace byname::detail
