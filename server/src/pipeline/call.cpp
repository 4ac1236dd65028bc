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
    if (Status s = hold_.try_set(request_.size()); !s.ok()) fail(std::move(s));
    return;
  }
  if (!channel_) open_streams();
  const std::size_t queued = channel_->queued_input() + message.size();
  if (Status s = hold_.try_set(queued, stream_claim); !s.ok()) return fail(std::move(s));
  channel_->deliver(message);
  begin();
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
  const Message message = pop_message(bytes);
  request_compressed_ = compress_replies_ = message.compressed;
  decode_and_start(message.bytes);
}

void Call::run(std::string_view message) {
  if (route_->borrows_request) message = (request_ = Buffer(message)).view();
  decode_and_start(message);
}

bool Call::wants_input() {
  // Only `on_input_wanted` ends a pause, or the transport would never hear that it had ended.
  input_paused_ |= channel_ && channel_->queued_input() >= Channel::window_bytes;
  return !input_paused_;
}

void Call::sent(std::size_t bytes) { channel_->sent(bytes); }

void Call::drain() {
  draining_ = true;
  if (on_drain != nullptr) on_drain->run();
}

void Call::decode_and_start(std::string_view message) {
  std::size_t value_bytes = 0;
  Status status = decode(message, frame_.base(), value_bytes);
  if (!route_->borrows_request) request_ = {};
  if (status.ok()) status = hold_.try_set(sizeof(Call) + request_.size() + value_bytes);
  status.ok() ? start() : fail(std::move(status));
}

void Call::open_streams() {
  const Method& method = binding_.method;
  channel_ = std::make_unique<Channel>(*this);
  invocation_.stream = channel_.get();
  if (!method.coroutine) return;
  coroutine_ = Coroutine::make(
      *this, {method.concurrent ? Turn().queue() : binding_.service.turn().shared_from_this(),
              lane_.pipeline().workers(), method.nonblocking ? lane_.inbox() : nullptr,
              &lane_.driver().context()});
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
    count_away(-1);
  }
  complete();
}

void Call::pass_on_messages() {
  if (signature().client_streams) hold_.set(channel_->queued_input());
  BufferQueue messages = channel_->take_output();
  if (!reported_ && !messages.empty()) {
    Hold& hold = output_hold != nullptr ? *output_hold : hold_;
    if (Status s = hold.check_room_for_reply(channel_->unsent_bytes(), stream_claim); !s.ok()) {
      fail(std::move(s));
    }
  }
  while (!reported_ && !messages.empty()) observer_->on_messages(headers_, messages.pop());
  // Not sooner: a worker would see room that is not there.
  if (output_hold != nullptr) output_hold->set(0);
  if (!reported_ && std::exchange(input_paused_, false) && wants_input()) {
    observer_->on_input_wanted();
  }
}

void Call::complete() {
  if (timed_ && invoked_at_ != Clock::time_point()) {
    lane_.stats().queue_time.record(invoked_at_ - opened_at_);
    route_->stats->invoke_time.record(invoke_time_);
    route_->speed.took(invoke_time_, lane_.now());
  }
  count_returning(-1);
  if (crowded_out_) invocation_.status = hold_.refusal();
  if (invocation_.status.ok()) invocation_.status = hold_.check_room_for_reply(reply_.size());
  if (!invocation_.status.ok()) reply_ = {};
  report({std::move(invocation_.status), (state_.load(std::memory_order_relaxed) & started) != 0,
          std::move(reply_), headers_, trailers_});
  delete this;
}

void Call::fail(Status status) {
  if (reported_) return;
  const bool had_started = (state_.fetch_or(cancelled) & started) != 0;
  if (away_) {
    stop_.request_stop();
    if (channel_) channel_->close(status);
    if (coroutine_) coroutine_->cancel();
  }
  report({std::move(status), had_started, {}, no_metadata, no_metadata});
  if (!away_) delete this;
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
  if (observer_ != nullptr) observer_->on_finish(outcome);
}

}  // namespace byname::detail
