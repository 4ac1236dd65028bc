#include "pipe.hpp"

#include <algorithm>

#include "binding.hpp"

namespace byname::detail::remote {
namespace {

/// The server holds a caller back past this. Calls wait here instead, where they can be cancelled
/// and their deadlines count.
constexpr std::size_t most_in_flight = 4096;
/// A fraction of the above, so that both ends have a batch to work on at once.
constexpr std::size_t most_in_batch = 1024;
constexpr std::size_t batch_bytes = 64 << 10;
constexpr std::size_t call_overhead = 48;

/// Returns about how many bytes the message will take.
std::size_t fill_message(v1::CallRequest& message, const Call& call, Deadline now) {
  const Route& route = call.binding->route();
  message.tag = call.tag;
  message.id = route.id;
  if (route.id == 0) message.name = call.binding->name();
  if (route.format == Format::json) {
    message.json = call.bytes;
  } else {
    message.protobuf = call.bytes;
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

}  // namespace

void Pipe::write(CallQueue* waiting) {
  if (writing_ || closed_) return;
  if (!retired_ && waiting != nullptr) fill_batch(*waiting);
  if (!batch_.calls.empty() || !batch_.cancel.empty()) {
    message_codec<v1::PipeRequest>().encode(&batch_, stream_->outgoing()).check();
    stream_->write();
    batch_.calls.clear();
    batch_.cancel.clear();
    writing_ = true;
  } else if (retired_) {
    stream_->close();
    writing_ = closed_ = true;
  }
}

void Pipe::fill_batch(CallQueue& waiting) {
  const Deadline now = Deadline::clock::now();
  std::size_t bytes = 0;
  for (; !waiting.empty(); waiting.pop_front()) {
    std::shared_ptr<Call>& call = waiting.front();
    if (call->finished()) continue;
    if (retired_ || batch_.calls.size() == most_in_batch || in_flight_.size() == most_in_flight) {
      return;
    }
    if (call->bytes.size() > largest_shared_call) {
      // It gets a stream to itself, so that its refusal fails no other call.
      retired_ = true;
      if (!unused_) return;
    }
    bytes += fill_message(batch_.calls.emplace_back(), *call, now);
    if (bytes > batch_bytes && batch_.calls.size() > 1) return batch_.calls.pop_back();
    unused_ = false;
    const std::uint64_t tag = call->tag;
    in_flight_.emplace(tag, std::move(call));
  }
}

void Pipe::handle(const EventQueue::Event& event, Answer answer) {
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

void Pipe::broke() {
  closed_ = true;
  // With nothing written it stays open to its end, so that the waiting calls learn why it failed.
  if (!unused_) retire();
}

void Pipe::read_replies(Answer answer) {
  replies_.replies.clear();
  replies_.draining = false;
  Scratch scratch;
  Decoding decoding{.scratch = scratch, .refuse_unknown = false};
  if (Status status =
          message_codec<v1::PipeReply>().decode(stream_->message(), &replies_, decoding);
      !status.ok()) {
    malformed_ = std::move(status);
    return abort();
  }
  answered_ = true;
  if (replies_.draining) retire();
  for (const v1::CallReply& reply : replies_.replies) {
    const auto entry = in_flight_.find(reply.tag);
    if (entry == in_flight_.end()) continue;
    const std::shared_ptr<Call> call = std::move(entry->second);
    in_flight_.erase(entry);
    answer(call, reply);
  }
}

Outcome Pipe::outcome() const {
  if (!malformed_.ok()) return {malformed_, unused_};
  Outcome outcome = stream_->outcome();
  if (outcome.status.ok()) outcome.status = {Code::unavailable, "the server ended the stream"};
  outcome.not_started = unused_ || (outcome.not_started && !answered_);
  return outcome;
}

void Pipe::fail_in_flight(Answer answer) {
  const Outcome failure = outcome();
  v1::CallReply reply;
  reply.code = static_cast<std::int32_t>(failure.status.code());
  reply.message = failure.status.message();
  reply.not_started = failure.not_started;
  for (const auto& [tag, call] : std::exchange(in_flight_, {})) answer(call, reply);
}

void Pipe::cancel(std::uint64_t tag) {
  if (!closed_ && in_flight_.contains(tag)) batch_.cancel.push_back(tag);
}

void Pipe::retire() { retired_ = true; }

void Pipe::abort() {
  retired_ = closed_ = true;
  stream_->cancel();
}

}  // namespace byname::detail::remote
