#include "batch_pipe.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "usage_binding.hpp"

namespace byname::detail::remote {
namespace {

/// Few enough that both ends have a batch to work on at once.
constexpr std::size_t most_in_batch = 1024;
constexpr std::size_t batch_bytes = 64 << 10;
constexpr std::size_t call_overhead = 48;
constexpr std::int64_t ticks_to_ping = 4;
/// In bytes a second. A message that may be crossing is given the time that it would take at this.
constexpr std::size_t slowest_link = 16 << 10;

/// Returns about how many bytes the message will take.
std::size_t fill_message(v1::CallRequest& message, const PendingCall& call, Deadline now) {
  const GrpcRoute& route = call.binding->route();
  message.tag = call.tag;
  message.id = route.id;
  if (route.id == 0) message.name = call.binding->name();
  if (route.format == Format::json) {
    message.json = call.bytes.view();
  } else {
    message.protobuf = call.bytes.view();
  }
  if (call.deadline != no_deadline) {
    const auto left = std::chrono::ceil<std::chrono::microseconds>(call.deadline - now);
    message.timeout_micros = std::max<std::int64_t>(left.count(), 1);
  }
  std::size_t size = call_overhead + message.name.size() + call.bytes.size();
  if (!call.options) return size;
  for (const auto& [key, value] : call.options->metadata) {
    message.metadata.push_back({key, value});
    size += call_overhead + key.size() + value.size();
  }
  return size;
}

std::unique_ptr<EventStream> open_paced_pipe(EventQueue& events) {
  EncodedRequest request;
  request.options = std::make_shared<const CallOptions>(
      CallOptions{.metadata = {{std::string(v1::paced_key), "1"}}});
  return events.open(route_to("byname.v1.Dispatcher.Pipe"), request);
}

}  // namespace

BatchPipe::BatchPipe(EventQueue& events, const RetryingConnection& connection)
    : stream_(open_paced_pipe(events)),
      keepalive_(connection.keepalive()),
      next_tick_(Deadline::clock::now() + keepalive_ / ticks_to_ping) {
  batch_.max_reply_bytes = connection.max_reply_bytes();
}

void BatchPipe::write(CallQueue* waiting) {
  if (writing_ || closed_) return;
  if (!retired_ && waiting != nullptr) fill_batch(*waiting);
  if (!batch_.calls.empty() || !batch_.cancel.empty() || batch_.ping || owes_message_) {
    message_codec<v1::PipeRequest>().encode(&batch_, stream_->outgoing()).check();
    const std::size_t cost = batch_.calls.empty() ? 0 : stream_->outgoing().size();
    credit_ -= static_cast<std::int64_t>(cost);
    largest_sent_ = std::max(largest_sent_, cost);
    stream_->write();
    batch_.calls.clear();
    batch_.cancel.clear();
    batch_.ping = owes_message_ = false;
    writing_ = true;
  } else if (retired_) {
    stream_->close();
    writing_ = closed_ = true;
  }
}

void BatchPipe::fill_batch(CallQueue& waiting) {
  // Calls wait here, where they can be cancelled and their deadlines count.
  if (credit_ <= 0 && !idle()) return;
  const Deadline now = Deadline::clock::now();
  std::size_t bytes = 0;
  for (; !waiting.empty(); waiting.pop_front()) {
    std::shared_ptr<PendingCall>& call = waiting.front();
    if (call->finished()) continue;
    if (retired_ || batch_.calls.size() == most_in_batch) return;
    if (call->bytes.size() > largest_shared_call) {
      // It gets a stream to itself, so that its refusal fails no other call.
      retired_ = true;
      if (!unused_) return;
      has_large_call_ = batch_.ping = true;
    }
    bytes += fill_message(batch_.calls.emplace_back(), *call, now);
    if (bytes > batch_bytes && batch_.calls.size() > 1) return batch_.calls.pop_back();
    unused_ = false;
    const std::uint64_t tag = call->tag;
    in_flight_.emplace(tag, std::move(call));
  }
}

void BatchPipe::handle(const EventQueue::Event& event, Answer answer) {
  switch (event.step) {
    case EventStream::Step::started: stream_->read(); [[fallthrough]];
    case EventStream::Step::written:
      writing_ = false;
      if (!event.ok) broke();
      break;
    case EventStream::Step::read:
      if (event.ok) {
        read_replies(answer);
        stream_->read();
      } else {
        broke();
        stream_->finish();
      }
      break;
    case EventStream::Step::finished:
      finished_ = true;
      fail_in_flight(answer);
      break;
  }
}

bool BatchPipe::handle_write(const EventQueue::Event& event) {
  if (event.step != EventStream::Step::written || !event.ok || closed_) return false;
  writing_ = false;
  return true;
}

void BatchPipe::broke() {
  closed_ = true;
  // With nothing written it stays open to its end, so that the waiting calls learn why it failed.
  if (!unused_) retire();
}

void BatchPipe::read_replies(Answer answer) {
  replies_.replies.clear();
  replies_.draining = replies_.ping = false;
  replies_.credit = replies_.next_bytes = 0;
  Scratch scratch;
  Decoding decoding{.scratch = scratch, .refuse_unknown = false};
  if (Status status =
          message_codec<v1::PipeReply>().decode(stream_->message(), &replies_, decoding);
      !status.ok()) {
    return give_up(std::move(status));
  }
  answered_ = true;
  quiet_ticks_ = 0;
  credit_ += static_cast<std::int64_t>(std::min<std::uint64_t>(replies_.credit, UINT32_MAX));
  if (replies_.ping) reassure();
  if (replies_.draining) retire();
  for (const v1::CallReply& reply : replies_.replies) {
    const auto entry = in_flight_.find(reply.tag);
    if (entry == in_flight_.end()) continue;
    const std::shared_ptr<PendingCall> call = std::move(entry->second);
    in_flight_.erase(entry);
    answer(call, reply);
  }
  if (idle()) largest_sent_ = 0;
}

AttemptOutcome BatchPipe::outcome() const {
  if (!cause_.ok()) return {cause_, unused_};
  AttemptOutcome outcome = stream_->outcome();
  if (outcome.status.ok()) outcome.status = {Code::unavailable, "the server ended the stream"};
  outcome.not_started = unused_ || (outcome.not_started && !answered_);
  return outcome;
}

void BatchPipe::fail_in_flight(Answer answer) {
  const AttemptOutcome failure = outcome();
  v1::CallReply reply;
  reply.code = static_cast<std::int32_t>(failure.status.code());
  reply.message = failure.status.message();
  reply.not_started = failure.not_started;
  reply.overloaded = failure.overloaded;
  for (const auto& [tag, call] : std::exchange(in_flight_, {})) answer(call, reply);
}

Deadline BatchPipe::watch(Deadline now) {
  if (closed_ || keepalive_.count() == 0) return no_deadline;
  if (now < next_tick_) return next_tick_;
  const std::chrono::nanoseconds tick = keepalive_ / ticks_to_ping;
  if (++quiet_ticks_ == ticks_to_ping) batch_.ping = true;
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
  if (!closed_ && in_flight_.contains(tag)) batch_.cancel.push_back(tag);
}

void BatchPipe::retire() { retired_ = true; }

void BatchPipe::abort() {
  retired_ = closed_ = true;
  stream_->cancel();
}

}  // namespace byname::detail::remote
