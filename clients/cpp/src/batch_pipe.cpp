#include "batch_pipe.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "dispatcher_messages.hpp"
#include "pipe_items.hpp"

// A pipe's life, and what it reads. What it writes is in batch_pipe_writing.cpp.

namespace byname::detail::remote {
namespace {

constexpr std::int64_t ticks_to_ping = 4;
/// In bytes a second. A message that may be crossing is given the time that it would take at this.
constexpr std::size_t slowest_link = 16 << 10;

std::unique_ptr<EventStream> open_paced_pipe(EventQueue& events) {
  EncodedRequest request;
  request.options = std::make_shared<const CallOptions>(
      CallOptions{.metadata = {{std::string(v1::paced_key), "1"}}});
  return events.open(route_to("byname.v1.Dispatcher.Pipe"), request);
}

Status ignored_credit() { return {Code::internal, "the server sent far more than its credit"}; }

}  // namespace

void enqueue(CallQueue& queue, std::shared_ptr<PendingCall> call) {
  if (queue.empty() || queue.back()->tag < call->tag) return queue.push_back(std::move(call));
  const auto later = std::ranges::upper_bound(queue, call->tag, {}, &PendingCall::tag);
  queue.insert(later, std::move(call));
}

BatchPipe::BatchPipe(Owner& owner, EventQueue& events, const RetryingConnection& connection,
                     std::shared_ptr<PipeLink> link)
    : owner_(owner),
      stream_(open_paced_pipe(events)),
      link_(std::move(link)),
      keepalive_(connection.keepalive()),
      next_tick_(Deadline::clock::now() + keepalive_ / ticks_to_ping) {
  link_->pipe = this;
  batch_.message.max_reply_bytes = connection.max_reply_bytes();
}

bool BatchPipe::needed() const {
  return link_.use_count() > 1 || pinned_ || !callbacks_.empty() || !own_calls.empty() ||
         !nested_calls.empty();
}

bool BatchPipe::active() const {
  return writing_ || closed_ || owes_message_ || !batch_.empty() || !releases_.empty() ||
         !poked_.empty() || !callbacks_.empty() || callbacks_.has_answers() ||
         (retired_ && !needed());
}

void BatchPipe::handle(const EventQueue::Event& event) {
  switch (event.step) {
    case EventStream::Step::started: stream_->read(); [[fallthrough]];
    case EventStream::Step::written:
      writing_ = false;
      if (!event.ok) broke();
      break;
    case EventStream::Step::read:
      if (event.ok) {
        read_message();
        stream_->read();
      } else {
        broke();
        stream_->finish();
      }
      break;
    case EventStream::Step::finished: on_finished(); break;
  }
}

void BatchPipe::broke() {
  closed_ = true;
  // With nothing written it stays open to its end, so that the waiting calls learn why it failed.
  if (!unused_) retire();
}

void BatchPipe::read_message() {
  replies_.replies.clear();
  replies_.callbacks.clear();
  replies_.streams.clear();
  replies_.dropped_callbacks.clear();
  replies_.draining = replies_.ping = false;
  replies_.credit = replies_.next_bytes = 0;
  if (!cause_.ok()) return;
  if (Status status = decode_answer(stream_->message(), replies_); !status.ok()) {
    return give_up(std::move(status));
  }
  answered_ = true;
  quiet_ticks_ = 0;
  credit_ += static_cast<std::int64_t>(std::min<std::uint64_t>(replies_.credit, UINT32_MAX));
  if (replies_.max_request_bytes != 0) batch_.max_request_bytes = replies_.max_request_bytes;
  owes_message_ = owes_message_ || replies_.ping;
  if (replies_.draining) retire();
  for (const v1::CallbackCall& call : replies_.callbacks) {
    if (!callbacks_.receive(call)) return give_up(ignored_credit());
  }
  for (const v1::StreamPart& part : replies_.streams) {
    if (!read_part(part)) return give_up(ignored_credit());
  }
  for (const v1::CallReply& reply : replies_.replies) {
    if (const auto call = take_in_flight(reply.tag)) owner_.answer(call, reply, *this);
  }
  for (const std::uint64_t id : replies_.dropped_callbacks) callbacks_.drop(id);
  if (idle()) largest_sent_ = 0;
}

bool BatchPipe::read_part(const v1::StreamPart& part) {
  const auto found = in_flight_.find(part.tag);
  if (found == in_flight_.end()) return true;
  const PendingCall& call = *found->second;
  if (call.resolving || !call.attachments || !call.attachments->stream) return true;
  PipeItems& stream = *call.attachments->stream;
  stream.receive_extras(part);
  for (const std::string_view item : part.items) {
    if (!stream.receive(item, adopt_results(call, item, link_))) return false;
  }
  stream.serve();
  return true;
}

std::shared_ptr<PendingCall> BatchPipe::take_in_flight(std::uint64_t tag) {
  const auto entry = in_flight_.find(tag);
  if (entry == in_flight_.end()) return nullptr;
  std::shared_ptr<PendingCall> call = std::move(entry->second);
  in_flight_.erase(entry);
  call->in_flight = false;
  if (std::exchange(call->chained, false) && --chains_[call->chain] == 0) {
    chains_.erase(call->chain);
  }
  return call;
}

AttemptOutcome BatchPipe::outcome() const {
  if (!cause_.ok()) return {cause_, unused_};
  AttemptOutcome outcome = stream_->outcome();
  if (outcome.status.ok()) outcome.status = {Code::unavailable, "the server ended the stream"};
  outcome.not_started = unused_ || (outcome.not_started && !answered_);
  return outcome;
}

void BatchPipe::on_finished() {
  finished_ = true;
  const AttemptOutcome failure = outcome();
  link_->pipe = nullptr;
  link_->why_ended = failure.status.message();
  for (const auto& [tag, call] : std::exchange(in_flight_, {})) {
    call->in_flight = call->chained = false;
    owner_.answer_lost(call, failure);
  }
  callbacks_.drop_all();
}

Deadline BatchPipe::watch(Deadline now) {
  if (closed_ || keepalive_.count() == 0) return no_deadline;
  if (now < next_tick_) return next_tick_;
  const std::chrono::nanoseconds tick = keepalive_ / ticks_to_ping;
  if (++quiet_ticks_ == ticks_to_ping) batch_.message.ping = true;
  const std::chrono::duration<double> overdue = (quiet_ticks_ - 2 * ticks_to_ping) * tick;
  const std::uint64_t crossing_seconds = (largest_sent_ + replies_.next_bytes) / slowest_link;
  if (overdue.count() >= static_cast<double>(crossing_seconds)) {
    silent_ = true;
    give_up({Code::unavailable, fmt::format("the server did not answer a keepalive ping in {:g} s",
                                            std::chrono::duration<double>(keepalive_).count())});
  }
  return next_tick_ = now + tick;
}

void BatchPipe::give_up(Status cause) {
  cause_ = std::move(cause);
  abort();
}

void BatchPipe::cancel(std::uint64_t tag) {
  if (!closed_ && in_flight_.contains(tag)) batch_.message.cancel.push_back(tag);
}

void BatchPipe::dedicate() { dedicated_ = retired_ = batch_.message.ping = true; }

void BatchPipe::retire() {
  if (!std::exchange(retired_, true)) claims_calls_ = has_held_;
}

void BatchPipe::abort() {
  retired_ = closed_ = true;
  stream_->cancel();
}

}  // namespace byname::detail::remote
