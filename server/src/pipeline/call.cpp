#include "pipeline/call.hpp"

#include <boost/locale/encoding_utf.hpp>

#include "logging/access_log.hpp"
#include "pipeline/channel.hpp"
#include "pipeline/coroutine.hpp"

// What a call does on its lane.

namespace byname::detail {
namespace {

const Metadata no_metadata;

Status wrong_message_count(const Binding& binding) {
  return {Code::unimplemented, binding.name + " takes exactly one request message"};
}

/// With text that every transport can carry: UTF-8, and short enough for gRPC's metadata.
Status presentable(const Status& status) {
  constexpr std::size_t longest = 1000;
  const std::string_view text = status.message();
  return {status.code(),
          boost::locale::conv::utf_to_utf<char>(std::string(text.substr(0, longest))) +
              (text.size() > longest ? "..." : "")};
}

}  // namespace

void Call::receive(Buffer& message) {
  if (!signature().client_streams) {
    if (!request_.empty()) return fail(wrong_message_count(binding_));
    request_.swap(message);
    return;
  }
  if (!channel_) open_streams();
  intake_.end_arrival();
  channel_->deliver(message);
  count_queued_input();
  begin();
}

void Call::count_queued_input() {
  const std::size_t queued = channel_->queued_input();
  hold_.set(queued > small_message_bytes ? Holding::request : Holding::aside,
            sizeof(Call) + queued);
}

void Call::begin() {
  if (signature().client_streams && !away_) start();
}

void Call::end_input() {
  if (signature().client_streams) {
    if (!channel_) open_streams();
    channel_->end_input();
    return begin();
  }
  if (request_.empty()) return fail(wrong_message_count(binding_));
  std::string_view bytes = request_.view();
  accept(pop_message(bytes));
}

void Call::run(std::string_view message) { accept({message}); }

/// A request is decoded at once if there is room. If not it waits as it came, since its value may
/// take many times as much.
void Call::accept(Message message) {
  request_compressed_ = compress_replies_ = message.compressed;
  const bool had_room = intake_.end_arrival();
  const bool has_room = intake_.has_room();
  std::size_t value_bytes = 0;
  try {
    if (request_.empty() && (route_->borrows_request || !has_room)) {
      request_ = Buffer(message.bytes);
      message.bytes = request_.view();
    }
  } catch (const std::bad_alloc&) {
    return fail(out_of_memory());
  }
  if (has_room) {
    if (Status s = decode(message, frame_->base(), value_bytes); !s.ok()) return fail(std::move(s));
    if (!route_->borrows_request) request_ = {};
  } else {
    undecoded_ = message;
  }

  const std::size_t bytes = request_.size() + value_bytes;
  if (bytes <= small_message_bytes) {
    intake_.keep(Holding::aside, bytes);
  } else if (had_room || has_room) {
    intake_.keep(route_->built_in ? Holding::overflow : Holding::request, bytes);
  } else {
    intake_.keep(Holding::overflow, bytes);
    if (share_.overloaded()) return fail(lane_.refuse_for_memory());
  }
  start();
}

bool Call::wants_input() {
  if (channel_) {
    const std::size_t queued = channel_->queued_input();
    const bool behind = queued >= Channel::window_bytes ||
                        (queued > small_message_bytes && !share_.has_request_room());
    // Only `on_input_wanted` ends a pause, or the transport would never hear that it had ended.
    input_paused_ |= behind || input_held_;
  }
  return !input_paused_ && !intake_.waiting();
}

void Call::resume_input() {
  if (!reported_ && std::exchange(input_paused_, false) && wants_input()) {
    observer_->on_input_wanted();
  }
}

void Call::hold_input(bool held) {
  if (std::exchange(input_held_, held) && !held) resume_input();
}

void Call::on_room() { observer_->on_input_wanted(); }

bool Call::starves() const { return channel_ && !input_held_ && channel_->starves(); }

void Call::sent(std::size_t bytes) { channel_->sent(bytes); }

void Call::drain() {
  draining_ = true;
  if (on_drain != nullptr) on_drain->run();
}

const std::shared_ptr<Workers>& Call::pool() const {
  return route_->built_in ? lane_.pipeline().own_workers() : lane_.pipeline().workers();
}

void Call::open_streams() {
  const Method& method = binding_.method;
  channel_ = std::make_unique<Channel>(*this);
  invocation_.stream = channel_.get();
  if (!method.coroutine) return;
  coroutine_ = Coroutine::make(
      *this, {method.concurrent ? Turn().queue() : binding_.service.turn().shared_from_this(),
              pool(),
              method.nonblocking ? lane_.inbox() : nullptr,
              &lane_.driver().context(),
              waits_for_reply_room() ? origin_->peer->share : nullptr,
              {route_, &route_->reply_size}});
  invocation_.stream = &coroutine_->stream();
}

void Call::read_news() {
  const unsigned state = channel_ ? state_.fetch_and(~lane_notified) : returned;
  lane_.expects_more_ = true;
  if (channel_) pass_on_messages();
  if ((state & returned) == 0) return;
  if (time_on_lent_thread_.count() > 0) {
    --lane_.threads_left_behind_;
    route_->speed.took(time_on_lent_thread_, lane_.now());
  } else {
    --lane_.calls_away_;
  }
  complete();
}

void Call::pass_on_messages() {
  if (signature().client_streams) count_queued_input();
  auto [messages, coming_bytes] = channel_->take_output();
  try {
    while (!reported_ && !messages.empty()) observer_->on_messages(headers_, messages.pop());
  } catch (const std::bad_alloc&) {
    fail(out_of_memory());
  }
  // Not sooner: a worker would see room that is not there.
  if (coming_bytes != 0) share_.add_coming(-coming_bytes);
  resume_input();
}

void Call::complete() {
  if (timed_ && invoked_at_ != Clock::time_point()) {
    lane_.stats().queue_time.record(invoked_at_ - opened_at_);
    route_->stats->invoke_time.record(invoke_time_);
    route_->speed.took(invoke_time_, lane_.now());
  }
  if (!invocation_.status.ok()) reply_ = {};
  report({std::move(invocation_.status), (state_.load(std::memory_order_relaxed) & started) != 0,
          std::move(reply_), headers_, trailers_});
  if (coming_bytes_ != 0) share_.add_coming(-coming_bytes_);
  if (refusal_) lane_.stats().refused(*refusal_);
  delete this;
}

void Call::fail(Status status) {
  if (reported_) return;
  const unsigned state = state_.fetch_or(cancelled);
  if ((state & token_taken) != 0) request_stop();
  if (away_) {
    if (channel_) channel_->close(status);
    if (coroutine_) coroutine_->cancel();
  }
  if (!away_ || reads_items()) intake_.end_arrival();
  if (!away_ && refusal_) lane_.stats().refused(*std::exchange(refusal_, std::nullopt));
  report({std::move(status), (state & started) != 0, {}, no_metadata, no_metadata});
  if (!away_) dispose();
}

/// Not on the lane, because it runs the method's callbacks, which may block.
void Call::request_stop() {
  struct Request final : Task, Pooled {
    explicit Request(std::stop_source source) : stop(std::move(source)) {}
    void run() override { std::unique_ptr<Request>(this)->stop.request_stop(); }
    std::stop_source stop;
  };
  lane_.pipeline().own_workers()->submit(*new Request(stop_));
}

/// Ends a call that was reported before it could run.
void Call::dispose() {
  if (!route_->has_destructors) {
    delete this;
    return;
  }
  // They too may block.
  away_ = true;
  ++lane_.calls_away_;
  workers = lane_.pipeline().own_workers().get();
  workers->submit(*this);
}

void Call::abandon() {
  observer_ = nullptr;
  fail({Code::cancelled, "the caller has gone"});
}

void Call::expire() {
  // What the method wrote in time still goes out.
  if (channel_ && away_) pass_on_messages();
  fail(deadline_passed());
}

void Call::report(Outcome outcome) {
  if (std::exchange(reported_, true)) return;
  Timer::unlink();
  if (!outcome.status.ok()) outcome.status = presentable(outcome.status);
  route_->stats->calls[static_cast<std::size_t>(outcome.status.code())].add();
  route_->stats->call_time.record(lane_.now() - opened_at_);
  if (const AccessLog* log = lane_.pipeline().access_log()) [[unlikely]] {
    log->write(binding_.name, *origin_, caller_.get(), outcome.status.code(),
               lane_.now() - opened_at_);
  }
  if (observer_ == nullptr) return;
  try {
    observer_->on_finish(outcome);
  } catch (const std::bad_alloc&) {
    outcome.reply = {};
    outcome.status = out_of_memory();
    observer_->on_finish(outcome);
  }
}

}  // namespace byname::detail
